// A JVM lives on faults: they are its null checks, its stack checks and its safepoints.
public class Host {
    static native void workAndFault();

    static int descend(int depth) { return descend(depth + 1) + 1; }

    static int lengthOf(int[] array) { return array.length; }

    static void faultInJava() {
        int caught = 0;
        for (int i = 1; i <= 200_000; i++) {
            try {
                lengthOf(i % 50_000 == 0 ? null : new int[1]);
            } catch (NullPointerException e) {
                caught++;
            }
        }
        try {
            descend(0);
        } catch (StackOverflowError e) {
            caught++;
        }
        System.gc();
        System.out.println("caught " + caught);
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        Runnable both = () -> { workAndFault(); faultInJava(); };
        both.run();
        Thread thread = new Thread(both);
        thread.start();
        thread.join();
    }
}
