#include "core/inplace/halo.h"

#include "core/pad.h"
#include "core/values/stages.h"

/* One pass over all the axes would write the earlier borders across a later empty one. */
static NEVER_INLINE Status refresh_axis_by_axis(const Pad *pad, Progress *progress)
{
    Stages stages;
    start_stages(&stages, pad, progress);
    for (int index = 0; index < pad->ndim; index++) {
        Pad part;
        pad_assign(&part, pad);
        for (int later = index + 1; later < pad->ndim; later++) {
            narrow_window(&part, later, kept_span(&pad->axes[later]));
        }
        if (has_border(&pad->axes[index]) && result_bytes(&part) > 0) {
            TRY(add_borders(&stages, &part, index));
        }
    }
    return STATUS_OK;
}

Status refresh_halo(Pad *pad, Progress *progress)
{
    for (int i = 0; i < pad->ndim; i++) {
        if (shows_either_border(&pad->axes[i], BORDER_UNWRITTEN)) {
            return refresh_axis_by_axis(pad, progress);
        }
    }
    return run_pad(pad, progress);
}
