/* GpuProbe's C API: the functions of gpuprobe.hpp, with results that are read by the keys of their
 * JSON. No function throws, and only the startup check prints or exits. docs/runtime.md is the
 * manual.
 *
 *   gpuprobe_report* machine = gpuprobe_probe(NULL);
 *   const char* name = gpuprobe_string(machine, "devices.0.name");
 *   gpuprobe_free(machine);
 */
#ifndef GPUPROBE_GPUPROBE_H
#define GPUPROBE_GPUPROBE_H

#include <gpuprobe/export.h>
#include <gpuprobe/this_build.h>
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may read a report. Functions that make one return NULL only when memory runs
 * out, and those that read one accept NULL. */
typedef struct gpuprobe_report gpuprobe_report; /* NOLINT(modernize-use-using) */

/* `options` is NULL, or words such as "timeout=5 in_process=1". The keys are the members of the C++
 * API's options. Lists take commas, and sizes are bytes or have a unit (8GiB). `build` is
 * GPUPROBE_THIS_BUILD, whose address also tells which executable or library is meant. */
GPUPROBE_API gpuprobe_report* gpuprobe_probe(const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_verify(const char* build, const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_choose_device(const char* build, const char* request,
                                                     const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_features(const char* build, const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_select(const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_doctor(const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_test_kernel(const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_processes(int64_t root, const char* options);
GPUPROBE_API gpuprobe_report* gpuprobe_query_gpus(const char* fields, const char* options);

/* The GPUs that this process can compute on, and whether there is one. A fault or a bad option
 * gives 0 too; gpuprobe_select() and gpuprobe_doctor() say why. */
GPUPROBE_API int gpuprobe_device_count(const char* options);
GPUPROBE_API int gpuprobe_is_available(const char* options);

/* 1 or 0. For gpuprobe_probe(): whether there is a usable GPU. */
GPUPROBE_API int gpuprobe_ok(const gpuprobe_report* report);
/* The findings as lines, and the whole report as JSON. Strings live as long as the report. */
GPUPROBE_API const char* gpuprobe_text(const gpuprobe_report* report);
GPUPROBE_API const char* gpuprobe_json(const gpuprobe_report* report);

/* A `path` is keys and indices with dots between. NULL or -1 means unknown, or no such value. */
GPUPROBE_API const char* gpuprobe_string(const gpuprobe_report* report, const char* path);
/* A number, or a boolean as 1 or 0. */
GPUPROBE_API int64_t gpuprobe_number(const gpuprobe_report* report, const char* path);
/* The length of a list. */
GPUPROBE_API int gpuprobe_length(const gpuprobe_report* report, const char* path);

GPUPROBE_API void gpuprobe_free(gpuprobe_report* report);

/* What gpuprobe_attach(STARTUP_CHECK) calls. Prints to stderr what is wrong and, if `mode` is
 * fatal, then exits with status 1. After a line break, `build` may have the text of ADVICE.
 * `module` is an address in the executable or library to check, or NULL. */
enum { GPUPROBE_STARTUP_FATAL = 1, GPUPROBE_STARTUP_ON_CALL = 2 };
GPUPROBE_API void gpuprobe_startup_check(const char* build, int mode, const void* module);

/* Runs the check of a target that has gpuprobe_attach(STARTUP_CHECK ON_CALL), which defines this.
 */
void gpuprobe_check_or_exit(void);

#ifdef __cplusplus
}
#endif

#endif
