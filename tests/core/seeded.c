/* Runs numbered random cases, wherever libFuzzer cannot: seeded COUNT [FIRST] */
#include "cases.h"

#include "core/settings.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile long long current_case;

/* NOLINTBEGIN(bugprone-signal-handler): the process is about to end anyway */
static void describe_the_case(int signal_number)
{
    signal(signal_number, SIG_DFL);
    printf("To run this case alone: seeded 1 %lld\n", current_case);
    describe_latest_trial();
}
/* NOLINTEND(bugprone-signal-handler) */

int main(int argc, char **argv)
{
    const long long count = argc > 1 ? strtoll(argv[1], NULL, 10) : 0;
    const long long first = argc > 2 ? strtoll(argv[2], NULL, 10) : 0;
    if (count <= 0) {
        fputs("usage: seeded COUNT [FIRST]\n", stderr);
        return EXIT_FAILURE;
    }
    signal(SIGABRT, describe_the_case);
    Tier tiers[MAX_TIERS];
    const int tier_count = built_tiers(tiers);
    long long tally[MAX_TIERS][OUTCOME_COUNT] = {{0}};
    for (current_case = first; current_case < first + count; current_case++) {
        uint8_t bytes[CASE_BYTES];
        fill_with_noise(bytes, CASE_BYTES, &(uint64_t){(uint64_t)current_case});
        const Outcome outcome = run_case(bytes, CASE_BYTES);
        for (int i = 0; i < tier_count; i++) {
            tally[i][outcome] += tiers[i].kernels == active_kernels();
        }
    }
    for (int i = 0; i < tier_count; i++) {
        printf("%s: %lld matched, %lld unspecified, %lld abandoned on request\n",
               tiers[i].kernels->tier, tally[i][OUTCOME_MATCHED], tally[i][OUTCOME_UNSPECIFIED],
               tally[i][OUTCOME_ABANDONED]);
    }
    return EXIT_SUCCESS;
}
