static ALWAYS_INLINE ELEMENT NAMED(load)(const char *src)
{
    ELEMENT element;
    memcpy(&element, src, sizeof element);
    return element;
}

static ALWAYS_INLINE void NAMED(store)(char *dst, ELEMENT element)
{
    memcpy(dst, &element, sizeof element);
}

#if KIND != KIND_COMPLEX
static ALWAYS_INLINE REAL NAMED(load_value)(const char *src)
{
#if KIND == KIND_BOOL
    return NAMED(load)(src) != 0;
#elif KIND == KIND_HALF
    return half_to_float(NAMED(load)(src));
#else
    return NAMED(load)(src);
#endif
}
#endif

#include TEMPLATE

#undef NUMBER
#undef SUFFIX
#undef ELEMENT
#undef REAL
#undef KIND
#undef BITS
