#include "base/quantile.h"

#include <math.h>

/* Puts the value of that rank at PLACE, with none larger before it and none smaller after. */
static void select_place(double *values, ptrdiff_t count, ptrdiff_t place)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[place];
        ptrdiff_t left = low, right = high;

        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];

                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < place ? left : low;
        high = place < left ? right : high;
    }
}

double quantile_of(double *values, size_t count, double share)
{
    double rank = share * ((double)count - 1), above = INFINITY;
    size_t place;

    if (!count)
        return NAN;
    place = (size_t)rank;
    select_place(values, (ptrdiff_t)count, (ptrdiff_t)place);
    if (rank == (double)place)
        return values[place];
    for (size_t i = place + 1; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return values[place] + (above - values[place]) * (rank - (double)place);
}
