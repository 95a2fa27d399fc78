#include "request/keywords.h"

int check_empty_axes(const Request *request)
{
    for (int i = 0; i < request->pad.ndim; i++) {
        const Axis *axis = &request->pad.axes[i];
        for (int side = BEFORE; side <= AFTER && axis->length == 0; side++) {
            if (axis->sides[side].width > 0 && (mode_of(axis, side)->kind & BORDER_FROM_DATA)) {
                return refuse(
                    request->reporter, ERROR_VALUE,
                    "can't extend empty axis %d using modes other than 'constant' or 'empty'", i);
            }
        }
    }
    return 0;
}

int read_keywords(Request *request, unsigned given, ReadKeyword *read, bool has_widths)
{
    static const Keyword ORDER[] = {KEYWORD_CONSTANT_VALUES, KEYWORD_REFLECT_TYPE,
                                    KEYWORD_STAT_LENGTH, KEYWORD_END_VALUES};
    if (has_widths && check_empty_axes(request) < 0) {
        return -1;
    }
    /* With nothing to compute from, NumPy looks no further than the constants. */
    if (given != 0 && has_widths && stays_empty(&request->pad)) {
        given &= keyword_bit(KEYWORD_CONSTANT_VALUES);
    }
    for (size_t i = 0; given != 0 && i < sizeof ORDER / sizeof *ORDER; i++) {
        if ((given & keyword_bit(ORDER[i])) && read(request, ORDER[i]) < 0) {
            return -1;
        }
        given &= ~keyword_bit(ORDER[i]);
    }
    return 0;
}

void make_reflections_odd(Request *request)
{
    request->kinds |= BORDER_ODD;
    for (int slot = 0; slot < 2 * request->pad.ndim; slot++) {
        Side *side = side_at(request, slot);
        if (takes_keyword(side, KEYWORD_REFLECT_TYPE)) {
            side->mode = MODES[side->mode].odd;
        }
    }
}

int set_stat_lengths(Request *request, const Counts *lengths)
{
    if (check_counts(request, lengths, "stat_length", NO_NEGATIVES) < 0) {
        return -1;
    }
    bool is_any_empty = false;
    for (int slot = 0; slot < 2 * request->pad.ndim; slot++) {
        Side *side = side_at(request, slot);
        side->stat_length = lengths->of[slot / 2][slot % 2];
        if (side->stat_length == 0 && MODES[side->mode].needs_elements) {
            return refuse(request->reporter, ERROR_VALUE,
                          "stat_length of 0 yields no value for padding");
        }
        is_any_empty |= side->stat_length == 0 && takes_keyword(side, KEYWORD_STAT_LENGTH);
    }
    return is_any_empty;
}
