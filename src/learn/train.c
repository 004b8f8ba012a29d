#include "learn/train.h"

void fl_learned_clear(fl_learned *learned) {
    fl_expansion_clear(&learned->expansion);
    fl_matrix_clear(&learned->labels);
    fl_matrix_clear(&learned->sigmoids);
}

fl_status fl_train_with(fl_context *ctx, const fl_training *job, fl_gram_options first,
                        fl_gram_options second, fl_attempt *attempt, fl_learned *out) {
    g_auto(fl_gram) gram = {0};
    bool solved = false;
    FL_TRY(fl_gram_new(ctx, job->x, &first, &gram));
    FL_TRY(attempt(ctx, job, &gram, out, &solved));
    if (solved)
        return FL_OK;
    fl_gram_clear(&gram);
    fl_learned_clear(out);
    FL_TRY(fl_gram_new(ctx, job->x, &second, &gram));
    return attempt(ctx, job, &gram, out, &solved);
}

/* Decision values lose about 1e-6 C to single precision, and more as rho deforms the kernel. */
bool fl_machine_suits_single(const fl_training *job) {
    bool deformable =
        job->rho * MAX(job->cost, 1) <= 1 && job->gram.landmarks == 0 && job->x->rows > 1000;
    return job->cost <= 100 && (job->rho == 0 || deformable);
}

fl_status fl_train_machine(fl_context *ctx, const fl_training *job, fl_attempt *attempt,
                           fl_learned *out) {
    fl_gram_options quick = job->gram, sure = job->gram;
    quick.single = fl_machine_suits_single(job);
    quick.whole = sure.factored = true;
    return fl_train_with(ctx, job, quick, sure, attempt, out);
}
