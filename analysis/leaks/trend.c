#include "analysis/leaks/trend.h"

#include "base/macros.h"

#include <stdbool.h>

/* One step, however large, is no trend: the greatest counts as no more than the second. Growth that
 * ended before the later half is none either. */
static double steady_sum(const double *rises, size_t count)
{
    double sum = 0, greatest = 0, second = 0;
    bool rises_late = false;
    for (size_t at = 0; at < count; at++) {
        sum += rises[at];
        second = JFR_MAX(second, JFR_MIN(greatest, rises[at]));
        greatest = JFR_MAX(greatest, rises[at]);
        rises_late |= at >= count / 2 && rises[at] > 0;
    }
    return rises_late && second > 0 ? sum - greatest + second : 0;
}

double growth_over_snapshots(const double *amounts, size_t count)
{
    if (count < 3 || count > MAX_SNAPSHOTS)
        return 0;
    /* Only what is never given back counts: the rises of the lowest amount from each point on. */
    double rises[MAX_SNAPSHOTS], lowest = amounts[count - 1], deepest_fall = 0;
    for (size_t at = count - 1; at-- > 0;) {
        rises[at] = JFR_MAX(lowest - amounts[at], 0);
        deepest_fall = JFR_MAX(deepest_fall, amounts[at] - lowest);
        lowest = JFR_MIN(lowest, amounts[at]);
    }
    double growth = steady_sum(rises, count - 1);
    return growth > deepest_fall ? growth : 0;
}

double growth_over_ages(const double amounts[AGE_BANDS])
{
    return steady_sum(amounts + 1, AGE_BANDS - 2);
}
