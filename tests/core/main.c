#include "support.h"

extern const suite BASE, SVM, PROJECTIONS, DESCRIPTORS, FAILURES;

int main(void) {
    const suite *suites[] = {&BASE, &SVM, &PROJECTIONS, &DESCRIPTORS, &FAILURES};
    int failed = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(suites); k++)
        failed += _cmocka_run_group_tests("core", suites[k]->tests, suites[k]->count, NULL, NULL);
    return failed != 0;
}
