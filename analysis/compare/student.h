/* Student's t distribution. */
#ifndef JFRKIT_ANALYSIS_COMPARE_STUDENT_H
#define JFRKIT_ANALYSIS_COMPARE_STUDENT_H

enum {
    /* From here on the normal distribution stands in. */
    STUDENT_NORMAL_DEGREES = 512
};

/* The t that |T| exceeds with this probability, for 1 or more degrees of freedom. */
double student_critical(unsigned degrees, double probability);

#endif
