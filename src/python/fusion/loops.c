#include "python/fusion/loops.h"

#define NO_IMPORT_UFUNC
#include <numpy/ufuncobject.h>

/* What is known of the ufuncs that are not slow. The others cost about as much as an exponential.
 */
enum {
    FOR_BOOLEANS = 1,
    FOR_UINT8 = 2,
    FOR_INT8 = 4,
    FOR_WIDER_UNSIGNED = 8,
    FOR_WIDER_SIGNED = 16,
    FOR_FLOATS = 32,
    FOR_BYTES = FOR_UINT8 | FOR_INT8,
    FOR_UNSIGNED = FOR_UINT8 | FOR_WIDER_UNSIGNED,
    FOR_INTEGERS = FOR_UNSIGNED | FOR_INT8 | FOR_WIDER_SIGNED,
    FOR_BOTH = FOR_INTEGERS | FOR_FLOATS,
};
static const struct {
    const char *name;
    Opcode opcode;
    int chained_for; /* the types of its operands */
} QUICK_UFUNCS[] = {
    {"add", LINK_ADD, FOR_BOTH},
    {"subtract", LINK_SUBTRACT, FOR_BOTH},
    {"multiply", LINK_MULTIPLY, FOR_BOTH},
    {"divide", LINK_DIVIDE, FOR_FLOATS},
    {"square", LINK_SQUARE, FOR_BOTH},
    {"negative", LINK_NEGATE, FOR_BOTH},
    {"absolute", LINK_ABSOLUTE, FOR_FLOATS},
    {"sqrt", LINK_SQUARE_ROOT, FOR_FLOATS},
    {"maximum", LINK_MAXIMUM, FOR_UNSIGNED},
    {"minimum", LINK_MINIMUM, FOR_UNSIGNED},
    {"bitwise_and", LINK_AND, FOR_INTEGERS},
    {"bitwise_and", LINK_BOTH, FOR_BOOLEANS},
    {"logical_and", LINK_BOTH, FOR_BOOLEANS | FOR_BYTES},
    {"bitwise_or", LINK_OR, FOR_INTEGERS},
    {"bitwise_or", LINK_EITHER, FOR_BOOLEANS},
    {"logical_or", LINK_EITHER, FOR_BOOLEANS | FOR_BYTES},
    {"bitwise_xor", LINK_XOR, FOR_INTEGERS},
    {"equal", LINK_EQUAL, FOR_BYTES},
    {"not_equal", LINK_NOT_EQUAL, FOR_BYTES},
    {"less", LINK_LESS, FOR_UINT8},
    {"less_equal", LINK_LESS_EQUAL, FOR_UINT8},
    {"greater", LINK_GREATER, FOR_UINT8},
    {"greater_equal", LINK_GREATER_EQUAL, FOR_UINT8},
    {.name = "invert"},
    {.name = "logical_not"},
    {.name = "logical_xor"},
    {.name = "left_shift"},
    {.name = "right_shift"},
    {.name = "positive"},
    {.name = "conjugate"},
    {.name = "reciprocal"},
    {.name = "floor"},
    {.name = "ceil"},
    {.name = "rint"},
    {.name = "trunc"},
    {.name = "isnan"},
    {.name = "isinf"},
    {.name = "isfinite"},
    {.name = "signbit"},
    {.name = "clip"},
};

static int kind_of(int type)
{
    return type == NPY_BOOL                          ? FOR_BOOLEANS
           : type == NPY_UBYTE                       ? FOR_UINT8
           : type == NPY_BYTE                        ? FOR_INT8
           : PyTypeNum_ISUNSIGNED(type)              ? FOR_WIDER_UNSIGNED
           : PyTypeNum_ISSIGNED(type)                ? FOR_WIDER_SIGNED
           : type == NPY_FLOAT || type == NPY_DOUBLE ? FOR_FLOATS
                                                     : 0;
}

static void choose_link(ResolvedLoop *loop, int count)
{
    /* A link's operands and result all have one size. */
    const bool has_one_size = loop->types[0] == loop->types[count - 1] &&
                              number_size(tools.numbers[loop->types[0]]) ==
                                  number_size(tools.numbers[loop->types[count]]);
    const int kind = has_one_size ? kind_of(loop->types[0]) : 0;
    loop->cost = SLOW_COST;
    for (size_t i = 0; i < sizeof QUICK_UFUNCS / sizeof *QUICK_UFUNCS; i++) {
        if (strcmp(QUICK_UFUNCS[i].name, loop->name) == 0) {
            loop->cost = QUICK_COST;
            if (QUICK_UFUNCS[i].chained_for & kind) {
                loop->operation.opcode = QUICK_UFUNCS[i].opcode;
                loop->cost = 1;
                return;
            }
        }
    }
}

static void find_function(ResolvedLoop *loop, int count)
{
    if (loop->ufunc == tools.where) {
        loop->name = "where";
        loop->cost = QUICK_COST;
        return;
    }
    const PyUFuncObject *ufunc = (PyUFuncObject *)loop->ufunc;
    for (int i = 0; ufunc->functions && i < ufunc->ntypes && !loop->operation.loop; i++) {
        bool matches = true;
        for (int j = 0; j <= count; j++) {
            matches = matches && ufunc->types[i * ufunc->nargs + j] == loop->types[j];
        }
        if (matches) {
            loop->operation.loop = (UfuncLoop *)ufunc->functions[i];
            loop->operation.data = ufunc->data ? ufunc->data[i] : NULL;
        }
    }
    loop->name = ufunc->name;
    choose_link(loop, count);
}

static int ask_numpy(ResolvedLoop *loop, int count)
{
    PyObject *given = PyTuple_New(count);
    for (int i = 0; given && i < count; i++) {
        const int type = loop->given[i];
        PyTypeObject *weak = type == WEAK_INT     ? &PyLong_Type
                             : type == WEAK_FLOAT ? &PyFloat_Type
                                                  : &PyComplex_Type;
        PyTuple_SET_ITEM(given, i,
                         type >= WEAK_INT ? Py_NewRef(weak) : Py_NewRef(tools.dtypes[type]));
    }
    PyObject *dtypes =
        given ? PyObject_CallFunction(tools.resolve, "ON", loop->ufunc, given) : NULL;
    if (!dtypes) {
        return -1;
    }
    bool has_types = dtypes != Py_None;
    for (int i = 0; has_types && i <= count; i++) {
        loop->types[i] = ((PyArray_Descr *)PyTuple_GET_ITEM(dtypes, i))->type_num;
        has_types = is_fused_type(loop->types[i]);
    }
    Py_DECREF(dtypes);
    if (has_types) {
        find_function(loop, count);
    }
    loop->is_fusable = loop->operation.loop || (has_types && loop->ufunc == tools.where);
    return 0;
}

/* Entries are only ever added, so threads need no lock. There are only so many ufuncs and types. */
typedef struct Entry {
    ResolvedLoop loop;
    struct Entry *next;
} Entry;

enum { BUCKET_COUNT = 509 };
static _Atomic(Entry *) buckets[BUCKET_COUNT];

int resolve_loop(PyObject *ufunc, const int *given, int count, const ResolvedLoop **loop)
{
    ResolvedLoop wanted = {ufunc, .given = {-1, -1, -1}};
    size_t hash = (uintptr_t)ufunc / sizeof(PyObject);
    for (int i = 0; i < count; i++) {
        wanted.given[i] = given[i];
        hash = hash * 31 + (size_t)given[i];
    }
    _Atomic(Entry *) *bucket = &buckets[hash % BUCKET_COUNT];
    Entry *entry = atomic_load_explicit(bucket, memory_order_acquire);
    while (entry && (entry->loop.ufunc != ufunc ||
                     memcmp(entry->loop.given, wanted.given, sizeof wanted.given) != 0)) {
        entry = entry->next;
    }
    if (!entry) {
        /* Another library's loop may need the GIL, or report errors in a way of its own. */
        const int is_numpys = PySet_Contains(tools.numpy_ufuncs, ufunc);
        if (is_numpys <= 0 || ask_numpy(&wanted, count) < 0) {
            return is_numpys == 0 ? DECLINED : -1;
        }
        entry = PyMem_RawMalloc(sizeof(Entry));
        if (!entry) {
            PyErr_NoMemory();
            return -1;
        }
        *entry = (Entry){wanted, *bucket};
        while (!atomic_compare_exchange_weak(bucket, &entry->next, entry)) {
        }
    }
    *loop = &entry->loop;
    return entry->loop.is_fusable;
}
