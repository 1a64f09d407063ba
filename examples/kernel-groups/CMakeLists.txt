# One job with three kernels. Each is compiled only for the GPUs that can take it, and the program
# picks the best for the GPU that it finds.
cmake_minimum_required(VERSION 3.22)
project(kernel_groups LANGUAGES CXX)

find_package(GpuProbe REQUIRED COMPONENTS CUDA)
enable_language(CUDA)

add_executable(app main.cu)
gpuprobe_add_kernels(app NAME AMPERE SOURCES sum_ampere.cu WRITTEN_FOR 8.0)
gpuprobe_add_kernels(app NAME HOPPER SOURCES sum_hopper.cu FEATURES wgmma)
gpuprobe_attach(app STARTUP_CHECK ERROR CHECK_BINARY)

# The build fails if one of the kernels cannot be launched so on a GPU that it is for, or spills.
gpuprobe_expect_launch(app KERNEL "^sum_" THREADS 128 BLOCKS_PER_SM 4 NO_SPILLS)
