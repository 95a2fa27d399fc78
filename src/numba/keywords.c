#include "numba/keywords.h"

#include "numba/numbers.h"
#include "request/keywords.h"

typedef struct {
    char letters[16];
} Word;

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

static bool spells(const AbiText *text, const char *name)
{
    if (text->character_size > 1) {
        return strcmp(word_of(text).letters, name) == 0;
    }
    ptrdiff_t same = 0;
    while (same < text->length && name[same] && name[same] == ((const char *)text->data)[same]) {
        same++;
    }
    return same == text->length && name[same] == '\0';
}

static int read_mode(Request *request, const AbiText *name, int first_slot, int stop)
{
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        if (spells(name, MODES[mode].name) && has_own_name((Mode)mode)) {
            set_mode(request, (Mode)mode, first_slot, stop);
            return 0;
        }
    }
    return refuse(request->reporter, ERROR_VALUE, "mode '%s%s' is not supported%s",
                  word_of(name).letters, name->length < (ptrdiff_t)sizeof(Word) ? "" : "...",
                  hint_for_mode(word_of(name).letters).text);
}

static int read_keyword(Request *base, Keyword keyword)
{
    AbiRequest *request = (AbiRequest *)base;
    const AbiCall *call = request->call;
    Counts lengths;
    if (keyword == KEYWORD_STAT_LENGTH) {
        return read_abi_counts(request, &lengths, call->stat_length, KEYWORDS[keyword]) < 0
                   ? -1
                   : set_stat_lengths(base, &lengths);
    }
    if (keyword != KEYWORD_REFLECT_TYPE) {
        return read_abi_values(request, keyword,
                               keyword == KEYWORD_END_VALUES ? call->end_values
                                                             : call->constant_values);
    }
    if (spells(call->reflect_type, "odd")) {
        make_reflections_odd(base);
    }
    return 0;
}

static int refuse_keywords(AbiRequest *request, unsigned unsupported)
{
    const char *keyword = KEYWORDS[__builtin_ctz(unsupported)];
    if (request->call->mode_count != 1) {
        return refuse(request->base.reporter, ERROR_VALUE,
                      "unsupported keyword arguments for these modes: {'%s'}", keyword);
    }
    return refuse(request->base.reporter, ERROR_VALUE,
                  "unsupported keyword arguments for mode '%s': {'%s'}",
                  word_of(request->call->modes).letters, keyword);
}

int read_abi_modes(AbiRequest *request)
{
    const AbiCall *call = request->call;
    const int slots = call->mode_count == 1 ? 2 * request->base.pad.ndim : 1;
    for (int i = 0; i < call->mode_count; i++) {
        if (read_mode(&request->base, &call->modes[i], i, i + slots) < 0) {
            return -1;
        }
    }
    const unsigned given = (call->constant_values ? keyword_bit(KEYWORD_CONSTANT_VALUES) : 0) |
                           (call->end_values ? keyword_bit(KEYWORD_END_VALUES) : 0) |
                           (call->stat_length ? keyword_bit(KEYWORD_STAT_LENGTH) : 0) |
                           (call->reflect_type ? keyword_bit(KEYWORD_REFLECT_TYPE) : 0);
    const unsigned unsupported = given & ~request->base.keywords;
    return unsupported ? refuse_keywords(request, unsupported)
                       : read_keywords(&request->base, given, read_keyword, true);
}
