/* libvitro-resident.so. Preloaded into a program, it stops that program once its
 * libraries are loaded, just before main, and lets a forked copy go on for each job.
 *
 * Descriptor 3 is a socket of packets. A request is one byte with descriptors: a
 * working folder, then those that become the copy's 0, 1, 2 and so on. The answer
 * is the copy's wait status. One answer comes unasked, to say that the server is ready. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET = 3, MAX_DESCRIPTORS = 253, BROKEN = 125 };

struct request {
    int count, descriptors[MAX_DESCRIPTORS];
};

/* The host's pipes and locks must not outlive the host's use of them. */
static void close_inherited(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        _exit(BROKEN);
    for (struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = atoi(entry->d_name);
        if (descriptor > SOCKET && descriptor != dirfd(folder))
            close(descriptor);
    }
    closedir(folder);
}

static void answer(int status)
{
    if (send(SOCKET, &status, sizeof status, MSG_NOSIGNAL) < 0)
        _exit(0);
}

static void receive(struct request *request)
{
    char byte;
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof request->descriptors)];
    } control;
    struct iovec data = {&byte, 1};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    if (recvmsg(SOCKET, &message, 0) <= 0 || !CMSG_FIRSTHDR(&message) || message.msg_flags & MSG_CTRUNC)
        _exit(0);
    size_t bytes = control.header.cmsg_len - CMSG_LEN(0);
    request->count = bytes / sizeof(int);
    memcpy(request->descriptors, CMSG_DATA(&control.header), bytes);
}

/* The descriptors came in rising order from above SOCKET, so none is overwritten before it has been moved. */
static void become_job(const struct request *request, pid_t server)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != server || fchdir(request->descriptors[0]))
        _exit(BROKEN);
    for (int i = 1; i < request->count; i++)
        if (dup2(request->descriptors[i], i - 1) < 0)
            _exit(BROKEN);
}

/* The loader runs this after the constructors of the program's own libraries. It returns only in a copy. */
__attribute__((constructor)) static void serve(void)
{
    pid_t server = getpid();
    close_inherited();
    unsetenv("LD_PRELOAD");
    signal(SIGCHLD, SIG_DFL);
    for (int status = 0;;) {
        struct request request;
        answer(status);
        receive(&request);
        pid_t copy = fork();
        if (copy == 0) {
            become_job(&request, server);
            return;
        }
        for (int i = 0; i < request.count; i++)
            close(request.descriptors[i]);
        while (copy < 0 || waitpid(copy, &status, 0) < 0)
            if (copy < 0 || errno != EINTR)
                _exit(BROKEN);
    }
}
