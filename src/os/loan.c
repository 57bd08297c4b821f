#include "os/loan.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below the usual limit of 1024, with room for many loans. */
enum {
    HIGH_NUMBER = 768
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* New descriptors get the lowest free number. So if the driver frees a high one, another thread's
 * duplicate of the same file does not land there and pass for ours. */
static int duplicate_high(int original)
{
    for (int least = HIGH_NUMBER;; least /= 2) {
        int fd = fcntl(original, F_DUPFD_CLOEXEC, least);
        if (fd >= 0 || !least)
            return fd;
    }
}

int zcb_loan_begin(zcb_loan *loan, int original)
{
    struct stat facts;
    if (fstat(original, &facts) != 0)
        return errno;
    pthread_mutex_lock(&lock);
    *loan = (zcb_loan){duplicate_high(original), facts.st_dev, facts.st_ino};
    if (loan->fd >= 0)
        return 0;
    int error = errno;
    pthread_mutex_unlock(&lock);
    return error;
}

void zcb_loan_resume(void)
{
    pthread_mutex_lock(&lock);
}

/* A descriptor that cannot be examined may be another's, and so has to be left open. */
static bool examine(int fd, struct stat *facts)
{
    return fstat(fd, facts) == 0 || (errno != EBADF && fstat(fd, facts) == 0);
}

static void forget_if_closed(zcb_loan *loan)
{
    struct stat facts;
    if (loan->fd >= 0 &&
        (!examine(loan->fd, &facts) || facts.st_dev != loan->device || facts.st_ino != loan->inode))
        loan->fd = -1;
}

void zcb_loan_pause(zcb_loan *loan)
{
    forget_if_closed(loan);
    pthread_mutex_unlock(&lock);
}

void zcb_loan_end(zcb_loan *loan)
{
    forget_if_closed(loan);
    if (loan->fd >= 0)
        close(loan->fd);
    loan->fd = -1;
    pthread_mutex_unlock(&lock);
}
