// Calls run on the bytes of standard input, and writes them back.
#include <stdio.h>

void run(void *memory);

static _Alignas(64) char memory[1 << 22];

int main(void) {
  size_t size = fread(memory, 1, sizeof memory, stdin);
  run(memory);
  return fwrite(memory, 1, size, stdout) != size;
}
