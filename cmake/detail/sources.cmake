# The source files, for GpuProbe's own build and for what the module compiles in a user's.

# _gpuprobe_sources(<out> <system> <product>) gives paths below src/. <system> is posix or windows.
# The products are:
#   startup  what the startup check needs of the runtime library
#   api      the rest of the runtime library
#   probe    the program that answers CMake
#   helper   the program that checks binaries and starts tests
function(_gpuprobe_sources out system product)
  # gersemi: off
  set(gpus
    model/arch model/build model/device model/finding model/gpu_arch model/target model/text
    model/timeout model/version knowledge/architectures knowledge/features knowledge/nvidia_libraries knowledge/releases formats/records os/path
    os/${system}/child os/${system}/environment os/${system}/file os/${system}/library
    os/${system}/random_access binary/bytes binary/elf binary/loader_cache binary/pe devices/cuda_driver
    devices/evidence devices/gpus devices/isolation devices/jetson devices/kfd devices/nvml
    devices/pci devices/source libraries/cudnn_parts libraries/loaded libraries/loader
    decide/acceptance decide/card_faults decide/coverage decide/coverage_findings model/device_code decide/diagnosis decide/libraries decide/machine
    decide/requirements decide/visibility)
  set(binaries
    os/${system}/process binary/archive binary/compression binary/container_set
    binary/cubin binary/fatbin binary/fatbin_entry binary/hip_bundle binary/reader binary/registered_code
    decide/device_link decide/file_check decide/file_findings decide/file_verdict decide/startup)
  set(kernels
    binary/cubin_kernels binary/demangle binary/kernel_flow binary/ptx_kernels binary/sass
    binary/unit_kernels decide/hollow_kernels decide/kernel_states survey/file_kernels)
  set(commands model/compiler model/request os/command decide/toolchain)
  set(software
    model/flags cache/cache formats/json devices/cpu toolchain/command_line toolchain/compiler
    toolchain/cuda_toolchain toolchain/environment toolchain/headers toolchain/hip_compiler
    toolchain/host_compiler toolchain/search toolchain/trial libraries/install libraries/libraries
    libraries/library_places decide/plan)
  set(launches devices/directx devices/launch decide/mask)
  set(tools formats/fact_records tool/build_files)

  set(startup ${gpus} ${binaries} runtime/boundary runtime/startup runtime/verify)
  set(api
    ${commands} ${software} ${launches} formats/encoding formats/json_writer formats/machine_json
    formats/result_json devices/drm libraries/software smi/query smi/query_fields decide/doctor
    decide/selection survey/doctor survey/machine survey/processes runtime/c_api runtime/choose
    runtime/doctor runtime/features runtime/machine runtime/select)
  set(probe
    formats/spellings knowledge/gpu_lookup formats/encoding
    formats/csv formats/profile formats/profile_csv formats/profile_json formats/profile_kubernetes
    formats/profile_lines formats/profile_smi formats/report_builder knowledge/gpu_aliases decide/choose_cuda decide/choose_hip
    decide/compile_options decide/cuda_targets decide/decide decide/delivery decide/fallback decide/features decide/kernel_groups decide/source_check
    decide/hip_plan decide/own_list decide/portable decide/precedence decide/qualification decide/question decide/requirement_words
    decide/same_machine decide/target_words survey/remembered_gpus
    configure/header configure/profile_loader configure/target_list tool/cmake_answer tool/cmake_request
    ${gpus} ${commands} ${software} ${tools}
    toolchain/feature_trial toolchain/source_trial configure/check_source
    configure/configure configure/fact_finder tool/probe)
  set(helper
    ${gpus} ${binaries} ${kernels} ${commands} ${launches} ${tools} formats/encoding runtime/boundary
    tool/binary_check tool/kernel_trial
    tool/helper tool/test_launcher)
  # gersemi: on
  list(TRANSFORM ${product} APPEND .cpp OUTPUT_VARIABLE files)
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Writes a source that includes <files>, unless it is already as it should be. Compiling them as one
# unit reads the standard headers once.
function(_gpuprobe_write_unit path files)
  list(TRANSFORM files REPLACE "^(.+)$" "#include \"\\1\"\n")
  string(JOIN "" content ${files})
  file(CONFIGURE OUTPUT "${path}" CONTENT "${content}" @ONLY)
endfunction()
