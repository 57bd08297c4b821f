/* A descriptor for a driver that may or may not close it, and does not say which. */
#ifndef ZCB_OS_LOAN_H
#define ZCB_OS_LOAN_H

#include <sys/types.h>

typedef struct zcb_loan {
    int fd; /* a close-on-exec duplicate; -1 once it is closed */
    dev_t device;
    ino_t inode;
} zcb_loan;

/* Every driver call that could close a loan goes between one of the first two and one of the last
 * two. They hold a lock meanwhile, so that no other loan can take a number that has come free. */

/* Gives 0, or errno and then holds no lock. */
int zcb_loan_begin(zcb_loan *loan, int original);
void zcb_loan_resume(void);

/* The driver keeps the descriptor for now, unless it has closed it. */
void zcb_loan_pause(zcb_loan *loan);
/* Closes it, unless the driver has. */
void zcb_loan_end(zcb_loan *loan);

#endif
