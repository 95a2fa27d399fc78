#define OWNS_NUMPY_API
#include "python/module.h"

#include "numba/abi.h"
#include "python/runtime/execution.h"

/* A call keeps its plan on the stack. If Python code that it runs calls it again, and so on, the
   stack would overflow long before Python's recursion limit. */
static PyObject *call_within_stack(Function *function, PyObject *module, PyObject *const *args,
                                   Py_ssize_t nargs, PyObject *kwnames)
{
    enum { MOST_NESTED_BYTES = 1 << 20 };
    static _Thread_local intptr_t outermost;
    const intptr_t outer = outermost;
    const intptr_t here = (intptr_t)__builtin_frame_address(0);
    if (outer && outer - here > MOST_NESTED_BYTES) {
        PyErr_SetString(PyExc_RecursionError, "calls of padext are nested too deeply");
        return NULL;
    }
    outermost = outer ? outer : here;
    PyObject *result = function(module, args, nargs, kwnames);
    if (!outer) {
        outermost = 0;
    }
    return result;
}

#define DEFINE_ENTRY(name)                                                                         \
    static PyObject *enter_##name(PyObject *module, PyObject *const *args, Py_ssize_t nargs,       \
                                  PyObject *kwnames)                                               \
    {                                                                                              \
        return call_within_stack(py_##name, module, args, nargs, kwnames);                         \
    }
FOR_EACH_FUNCTION(DEFINE_ENTRY)

#define LIST_ENTRY(name)                                                                           \
    {#name, (PyCFunction)(void (*)(void))enter_##name, METH_FASTCALL | METH_KEYWORDS, name##_doc},
static PyMethodDef functions[] = {FOR_EACH_FUNCTION(LIST_ENTRY){NULL, NULL, 0, NULL}};

static PyObject *abi_addresses(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return Py_BuildValue("{sN sN sN}", "result_shape", PyLong_FromVoidPtr((void *)abi_result_shape),
                         "pad", PyLong_FromVoidPtr((void *)abi_pad), "fill_border",
                         PyLong_FromVoidPtr((void *)abi_fill_border));
}

static PyMethodDef abi_functions[] = {
    {"_abi_addresses", abi_addresses, METH_NOARGS,
     "_abi_addresses($module, /)\n--\n\nWhere the functions that compiled code calls are."},
    {NULL, NULL, 0, NULL},
};

int find_name(const State *state, PyObject *text, Name first, Name last)
{
    for (int name = (int)first; name <= (int)last; name++) {
        if (text == state->names[name]) {
            return name;
        }
    }
    for (int name = (int)first; name <= (int)last && PyUnicode_Check(text); name++) {
        if (PyUnicode_Compare(text, state->names[name]) == 0) {
            return name;
        }
    }
    return -1;
}

static PyObject *import_from(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *attribute = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return attribute;
}

/* From where it is defined, since a user may have replaced it in the `numpy` namespace. */
static PyObject *numpy_original(const char *home, const char *name)
{
    PyObject *function = import_from(home, name);
    if (function) {
        return function;
    }
    PyErr_Clear();
    return import_from("numpy", name);
}

static int fill_state(State *state)
{
#define NAME_TEXT(name) #name,
    static const char *const texts[] = {FOR_EACH_NAME(NAME_TEXT)};
    for (int i = 0; i < NAME_COUNT; i++) {
        state->names[i] = PyUnicode_InternFromString(texts[i]);
        if (!state->names[i]) {
            return -1;
        }
    }
    state->numpy_pad = numpy_original("numpy.lib._arraypad_impl", "pad");
    state->numpy_roll = state->numpy_pad ? numpy_original("numpy._core.numeric", "roll") : NULL;
    state->broadcast_to = state->numpy_roll ? import_from("numpy", "broadcast_to") : NULL;
    state->axis_error = state->broadcast_to ? import_from("numpy.exceptions", "AxisError") : NULL;
    if (!state->axis_error) {
        return -1;
    }
    state->default_array_function =
        PyObject_GetAttr((PyObject *)&PyArray_Type, state->names[NAME___array_function__]);
    return state->default_array_function ? 0 : -1;
}

static int execute_module(PyObject *module)
{
    if (PyArray_ImportNumPyAPI() < 0 || import_ufunc_api() < 0 ||
        fill_state(PyModule_GetState(module)) < 0 || add_settings(module) < 0 ||
        PyModule_AddFunctions(module, abi_functions) < 0) {
        return -1;
    }
    return PyModule_AddStringConstant(module, "__version__", PADEXT_VERSION);
}

static int traverse_module(PyObject *module, visitproc visit, void *arg)
{
    const State *state = PyModule_GetState(module);
    Py_VISIT(state->numpy_pad);
    Py_VISIT(state->numpy_roll);
    Py_VISIT(state->default_array_function);
    Py_VISIT(state->broadcast_to);
    Py_VISIT(state->axis_error);
    return 0;
}

static void free_module(void *module)
{
    State *state = PyModule_GetState(module);
    for (int i = 0; i < NAME_COUNT; i++) {
        Py_CLEAR(state->names[i]);
    }
    Py_CLEAR(state->numpy_pad);
    Py_CLEAR(state->numpy_roll);
    Py_CLEAR(state->default_array_function);
    Py_CLEAR(state->broadcast_to);
    Py_CLEAR(state->axis_error);
}

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, (void *)execute_module},
#ifdef Py_mod_multiple_interpreters
    {Py_mod_multiple_interpreters, Py_MOD_MULTIPLE_INTERPRETERS_NOT_SUPPORTED}, /* as NumPy */
#endif
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "padext._padext",
    .m_doc = "The compiled part of padext. Use it through the `padext` package.",
    .m_size = sizeof(State),
    .m_methods = functions,
    .m_slots = slots,
    .m_traverse = traverse_module,
    .m_free = free_module,
};

PyMODINIT_FUNC PyInit__padext(void)
{
    return PyModuleDef_Init(&definition);
}
