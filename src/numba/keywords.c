/* Reads the modes and the keywords that go with them. */
#include "numba/job.h"

/* Padded with zeros, so that names compare as a whole. */
typedef struct {
    char letters[16];
} Word;

typedef enum { CONSTANT_VALUES, END_VALUES, STAT_LENGTH, REFLECT_TYPE, NO_KEYWORD } Keyword;

static const char *const KEYWORDS[] = {"constant_values", "end_values", "stat_length",
                                       "reflect_type"};

static const struct {
    Word name;
    Mode even, odd;
    Keyword keyword;
} MODES[] = {
    {{"constant"}, MODE_CONSTANT, MODE_CONSTANT, CONSTANT_VALUES},
    {{"edge"}, MODE_EDGE, MODE_EDGE, NO_KEYWORD},
    {{"wrap"}, MODE_WRAP, MODE_WRAP, NO_KEYWORD},
    {{"reflect"}, MODE_REFLECT, MODE_ODD_REFLECT, REFLECT_TYPE},
    {{"symmetric"}, MODE_SYMMETRIC, MODE_ODD_SYMMETRIC, REFLECT_TYPE},
    {{"empty"}, MODE_EMPTY, MODE_EMPTY, NO_KEYWORD},
    {{"linear_ramp"}, MODE_LINEAR_RAMP, MODE_LINEAR_RAMP, END_VALUES},
    {{"maximum"}, MODE_MAXIMUM, MODE_MAXIMUM, STAT_LENGTH},
    {{"minimum"}, MODE_MINIMUM, MODE_MINIMUM, STAT_LENGTH},
    {{"mean"}, MODE_MEAN, MODE_MEAN, STAT_LENGTH},
    {{"median"}, MODE_MEDIAN, MODE_MEDIAN, STAT_LENGTH},
};

static const Element ZERO;

/* The start of a text, with '?' for all but printable ASCII. */
static Word word_of(const AbiText *text)
{
    Word word = {{0}};
    for (ptrdiff_t i = 0; i < smaller(text->length, sizeof word - 1); i++) {
        const uint32_t code = text->character_size == 1   ? ((const uint8_t *)text->data)[i]
                              : text->character_size == 2 ? ((const uint16_t *)text->data)[i]
                                                          : ((const uint32_t *)text->data)[i];
        word.letters[i] = code >= ' ' && code <= '~' ? (char)code : '?';
    }
    return word;
}

static bool spells(const AbiText *text, const Word *word)
{
    if (text->length >= (ptrdiff_t)sizeof *word || word->letters[text->length] != '\0') {
        return false;
    }
    if (text->character_size > 1) {
        return strcmp(word_of(text).letters, word->letters) == 0;
    }
    ptrdiff_t same = 0;
    while (word->letters[same] && word->letters[same] == ((const char *)text->data)[same]) {
        same++;
    }
    return same == text->length;
}

/* Adds the bit of the mode's Keyword to `taken`. */
static AbiError find_mode(const Job *job, const AbiText *name, Mode *mode, unsigned *taken)
{
    const AbiText *reflect_type = job->call->reflect_type;
    for (size_t i = 0; i < sizeof MODES / sizeof *MODES; i++) {
        if (spells(name, &MODES[i].name)) {
            *mode =
                reflect_type && spells(reflect_type, &(Word){"odd"}) ? MODES[i].odd : MODES[i].even;
            *taken |= 1U << MODES[i].keyword;
            return ABI_OK;
        }
    }
    return refuse(job, ABI_VALUE_ERROR, "mode '%s%s' is not supported", word_of(name).letters,
                  name->length < (ptrdiff_t)sizeof(Word) ? "" : "...");
}

static AbiError set_modes(Job *job, unsigned *taken)
{
    const AbiCall *call = job->call;
    Mode mode = MODE_EMPTY;
    if (call->mode_count == 1) {
        CHECK(find_mode(job, call->modes, &mode, taken));
    }
    for (int slot = 0; slot < 2 * job->pad.ndim; slot++) {
        if (call->mode_count > 1) {
            CHECK(find_mode(job, &call->modes[slot], &mode, taken));
        }
        Axis *axis = &job->pad.axes[slot / 2];
        Side *side = &axis->sides[slot % 2];
        *side = (Side){mode, PRECISION_DOUBLE, side->width, PTRDIFF_MAX, ZERO.bytes};
        if (axis->length == 0 && side->width > 0 && mode != MODE_CONSTANT && mode != MODE_EMPTY) {
            return refuse(job, ABI_VALUE_ERROR,
                          "can't extend empty axis %d using modes other than 'constant' or 'empty'",
                          slot / 2);
        }
    }
    return ABI_OK;
}

static AbiError check_taken(const Job *job, unsigned taken)
{
    const AbiCall *call = job->call;
    const void *const given[] = {call->constant_values, call->end_values, call->stat_length,
                                 call->reflect_type};
    for (int i = 0; i < NO_KEYWORD; i++) {
        if (!given[i] || taken >> i & 1) {
            continue;
        }
        if (call->mode_count != 1) {
            return refuse(job, ABI_VALUE_ERROR,
                          "unsupported keyword arguments for these modes: {'%s'}", KEYWORDS[i]);
        }
        return refuse(job, ABI_VALUE_ERROR, "unsupported keyword arguments for mode '%s': {'%s'}",
                      word_of(call->modes).letters, KEYWORDS[i]);
    }
    return ABI_OK;
}

static AbiError set_stat_length(Job *job, const SideNumbers *lengths, int axis, int side)
{
    Side *border = &job->pad.axes[axis].sides[side];
    border->stat_length = count_at(lengths, axis, side);
    if (border->stat_length < 0) {
        return refuse(job, ABI_VALUE_ERROR,
                      "stat_length: index can't contain negative values, got %td",
                      border->stat_length);
    }
    if (border->stat_length == 0 &&
        (border->mode == MODE_MAXIMUM || border->mode == MODE_MINIMUM)) {
        return refuse(job, ABI_VALUE_ERROR, "stat_length of 0 yields no value for padding");
    }
    return ABI_OK;
}

typedef AbiError SetSide(Job *job, const SideNumbers *numbers, int axis, int side);

static AbiError read_keyword(Job *job, Keyword keyword, const AbiArray *array, SetSide *set)
{
    if (!array) {
        return ABI_OK;
    }
    SideNumbers numbers;
    CHECK(read_side_numbers(job, &numbers, array, KEYWORDS[keyword]));
    for (int slot = 0; slot < 2 * job->pad.ndim; slot++) {
        CHECK(set(job, &numbers, slot / 2, slot % 2));
    }
    return ABI_OK;
}

AbiError read_modes(Job *job)
{
    const AbiCall *call = job->call;
    unsigned taken = 0;
    CHECK(set_modes(job, &taken));
    CHECK(check_taken(job, taken));
    CHECK(read_keyword(job, CONSTANT_VALUES, call->constant_values, set_constant));
    /* Like NumPy, look no further if there is nothing to compute from. */
    if (stays_empty(&job->pad)) {
        return ABI_OK;
    }
    CHECK(read_keyword(job, STAT_LENGTH, call->stat_length, set_stat_length));
    return read_keyword(job, END_VALUES, call->end_values, set_end_value);
}
