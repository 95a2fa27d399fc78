#include "kernels/tiers.h"

#include "kernels/tier_list.h" /* made by the build */

#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

/* Whether CPUID reports these features in ECX of leaf 1 and EBX of leaf 7, and the operating
   system saves these registers, as bits of XCR0. */
static bool x86_has(unsigned leaf_1, unsigned leaf_7, unsigned registers)
{
    unsigned a;
    unsigned b;
    unsigned c;
    unsigned d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || (c & leaf_1) != leaf_1) {
        return false;
    }
    /* NOLINTNEXTLINE(portability-no-assembler): the intrinsic would need -mxsave */
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & registers) == registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           (b & leaf_7) == leaf_7;
}
#endif

int built_tiers(Tier tiers[MAX_TIERS])
{
    int count = 0;
#define BUILT_TIER(name, is_supported)                                                             \
    {                                                                                              \
        extern const Kernels kernels_##name; /* NOLINT(readability-redundant-declaration) */       \
        tiers[count++] = (Tier){&kernels_##name, is_supported};                                    \
    }
    BUILT_TIERS
    _Static_assert(BUILT_TIER_COUNT <= MAX_TIERS, "MAX_TIERS is too small");
    return count;
}

/* Every tier has a rank, built or not, so a cap means the same everywhere. 0 if it is unknown. */
static int rank_of(const char *name)
{
    static const char *const names[] = {TIER_NAMES};
    int rank = (int)(sizeof names / sizeof *names);
    while (rank > 0 && strcmp(name, names[rank - 1]) != 0) {
        rank--;
    }
    return rank;
}

const Kernels *fastest_tier(const char *cap)
{
    Tier tiers[MAX_TIERS];
    for (int i = built_tiers(tiers) - 1; i >= 0; i--) {
        if (tiers[i].is_supported && (!cap || rank_of(tiers[i].kernels->tier) <= rank_of(cap))) {
            return tiers[i].kernels;
        }
    }
    return NULL;
}
