static void NAMED(widen)(void *restrict reals, const char *restrict src, ptrdiff_t count,
                         bool to_complex)
{
#if KIND == KIND_COMPLEX
    (void)to_complex;
    memcpy(reals, src, (size_t)(count * ITEMSIZE));
#else
#if IS_INEXACT
    typedef REAL Wide;
#else
    typedef double Wide;
#endif
    Wide *dst = reals;
    for (ptrdiff_t i = 0; i < count && !to_complex; i++) {
        dst[i] = (Wide)NAMED(load_value)(src + i * ITEMSIZE);
    }
    for (ptrdiff_t i = 0; i < count && to_complex; i++) {
        dst[2 * i] = (Wide)NAMED(load_value)(src + i * ITEMSIZE);
        dst[2 * i + 1] = 0;
    }
#endif
}
