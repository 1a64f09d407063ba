#include <Python.h>

#include <gpuprobe/gpuprobe.hpp>

bool sum_of_squares(int device, int count, unsigned long long& sum);

static PyObject* sum(PyObject* /*module*/, PyObject* arguments) {
  int count = 0;
  if (!PyArg_ParseTuple(arguments, "i", &count)) return nullptr;

  // This reads the module's own GPU code, and takes a GPU that it runs on.
  static const gpuprobe::DeviceChoice gpu = gpuprobe::choose_device("cuda");
  if (!gpu) return PyErr_Format(PyExc_RuntimeError, "%s", gpu.text().c_str());

  unsigned long long result = 0;
  if (!sum_of_squares(gpu.index, count, result))
    return PyErr_Format(PyExc_RuntimeError, "the kernel failed on %s", gpu.name.c_str());
  return PyLong_FromUnsignedLongLong(result);
}

PyMODINIT_FUNC PyInit_squares() {
  static PyMethodDef methods[] = {{"sum", sum, METH_VARARGS, "1 + 4 + ... + n * n, on a GPU."}, {}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "squares", nullptr, -1, methods};
  return PyModule_Create(&module);
}
