#include "analysis/compare/student.h"

#include <math.h>

enum {
    BISECTIONS = 56
};

/* P(|T| > t), where t = sqrt(degrees) tan(angle). For whole degrees the distribution is a finite
 * series in the angle's cosine. */
static double two_tails(unsigned degrees, double angle)
{
    if (degrees >= STUDENT_NORMAL_DEGREES)
        return erfc(sqrt(degrees / 2.0) * tan(angle));
    double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;
    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return 1 - (degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double student_critical(unsigned degrees, double probability)
{
    double low = 0, high = M_PI_2;
    for (unsigned step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        if (two_tails(degrees, middle) > probability)
            low = middle;
        else
            high = middle;
    }
    return sqrt(degrees) * tan(high);
}
