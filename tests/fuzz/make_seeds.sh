#!/bin/sh
# Fills the folder $1 with a first corpus for each fuzzer, from real tools.
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
nvcc=$GPUPROBE_DEV_TOOLS/nvcc-13.0/bin/nvcc
newest_nvcc=$GPUPROBE_DEV_TOOLS/nvcc-13.5/lib/python3/site-packages/nvidia/cu13/bin/nvcc
rm -rf "$1"
mkdir -p "$1"
cd "$1"
mkdir archive elf fatbin hip_bundle image kernels loader_cache metadata pe profile targets

echo '__global__ void k(int* x) { *x = 1; }' >k.cu
"$nvcc" -arch=sm_80 -fatbin k.cu -o fatbin/k
"$nvcc" -arch=sm_80 -ptx k.cu -o fatbin/ptx
"$nvcc" -arch=sm_90a -cubin k.cu -o elf/cubin
printf '.section .nv_fatbin\n.incbin "fatbin/k"\n.data\n.incbin "fatbin/k"\n' >k.s
gcc -c k.s -o elf/object
gcc -shared -Wl,--no-as-needed,-rpath,/x,-z,noseparate-code,-z,noexecstack k.s -o elf/library
"$nvcc" -arch=sm_80 -dc -Xcompiler=-fPIC k.cu -o k.o
"$nvcc" -arch=sm_80 -dlink -Xcompiler=-fPIC k.o -o link.o
gcc -shared -s -Wl,-z,noseparate-code k.o link.o -o elf/separable
clang --target=x86_64-w64-mingw32 -c k.s -o pe/object
x86_64-w64-mingw32-gcc -shared -s k.s -o pe/library.dll
cp elf/object a-member-with-a-long-name.o
ar rcs archive/plain a-member-with-a-long-name.o pe/object
ar rcsT archive/thin a-member-with-a-long-name.o
{ echo '#include <hip/hip_runtime.h>' && cat k.cu; } >k.hip
hipcc --genco --offload-arch=gfx90a k.hip -o hip_bundle/k
{ printf 'CCOB\1\0\1\0\0\0\1\0\0\0\0\0\0\0\0\0' && zstd -c hip_bundle/k; } >hip_bundle/compressed
clang-offload-packager-15 --image=file=elf/cubin,triple=amdgcn-amd-amdhsa,arch=gfx90a,kind=hip -o offload
objcopy --add-section .llvm.offloading=offload elf/object elf/offloading

cp elf/cubin fatbin/ptx kernels
"$nvcc" -arch=sm_80 -fatbin -Xfatbin=-compress-all k.cu -o kernels/zstd
"$GPUPROBE_DEV_TOOLS/nvcc-12.4/bin/nvcc" -arch=sm_60 -fatbin -Xfatbin=-compress-all k.cu -o kernels/lz4
"$newest_nvcc" -fatbin --concat \
  -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 k.cu -o kernels/concatenated
printf '#include <cuda_tile.h>\n__tile_global__ void k(float* x) { *x = 1; }\n' >tile.cu
"$newest_nvcc" -arch=sm_80 -c --enable-tile -std=c++20 tile.cu -o kernels/tile
cp kernels/concatenated fatbin
cp kernels/tile elf

# Only root may give ldconfig a root of its own, so these list the system's libraries too.
mkdir lib
cp elf/library lib/libk.so
for format in new compat; do
  /sbin/ldconfig -X -c $format -f /dev/null -C loader_cache/$format "$PWD/lib"
done

printf 'Name: a\nVersion: 1.2\nRequires-Dist: b[c]~=1.0,!=1.1.*; extra == "d"\n"a,b.so",sha256=x,1\n' >metadata/wheel
printf '{"name": "a", "version": "1", "depends": ["b >=1,<2"], "files": ["a.so"]}' >metadata/conda
printf 'cuda = "13.0"\nPYTORCH_RELEASES_CODE_CC = {\n"12.6": {\n"x86_64": {50, 60},\n}\n' >metadata/torch

mkdir -p layer/a
cp elf/cubin layer/a/k
ln layer/a/k layer/same
ln -s /a/../a layer/link
touch layer/a/.wh.k layer/a/.wh..wh..opq layer/x.pth
tar -C layer -b1 -cf image/layer .
mksquashfs layer layer.squashfs -quiet -no-progress
unsquashfs -quiet -no-progress -pf image/listing layer.squashfs
"$GPUPROBE_DEV_TOOLS/apptainer/bin/apptainer" sif new image/sif
"$GPUPROBE_DEV_TOOLS/apptainer/bin/apptainer" sif add --datatype 4 --partfs 1 --parttype 2 --partarch 2 image/sif layer.squashfs
blob="{\"digest\":\"sha256:$(printf %064d 0)\"}"
printf '{"manifests":[%s],"config":%s,"layers":[%s]}' "$blob" "$blob" "$blob" >image/index
printf '{"architecture":"amd64","os":"linux","0":{"Layers":["a"]},"rootfs":{"diff_ids":["b"]}}' >image/docker
# shellcheck disable=SC2016
printf 'export NVIDIA_REQUIRE_CUDA="${A:-"cuda>=13.0 brand=tesla,driver<536"}"\nB=$A${A:+x}\n' >image/script

printf '| NVIDIA-SMI 1 Driver Version: 535.1 |\n| 0 Tesla T4 On | 0:0:1.0 |\n| N/A | 1MiB / 999MiB |\n' >profile/table
printf 'GPU 0: NVIDIA L4 (UUID: GPU-1)\nn2: No devices were found\n' >profile/list
printf '{"kind": "Node", "metadata": {"labels": {"nvidia.com/gpu.product": "L4"}}}' >profile/node
printf 'NODELIST GRES STATE\ng[01-02,7] gpu:a100_1g.10gb:4(S:0,1),shard:4 idle*\n' >profile/sinfo
printf 'NodeName=g1 Arch=aarch64\n AvailableFeatures=h100\n Gres=gpu:2\n State=IDLE\n' >profile/scontrol
printf '{"meta": {}, "nodes": [{"name": "g1", "gres": "gpu:t4:1", "state": ["IDLE"]}]}' >profile/slurm
printf 'Name: n\nRoles: a\nLabels: nvidia.com/gpu.product=L4\nAllocatable:\n nvidia.com/mig-1g.5gb: 2\n' >profile/described
printf '==NVSMI LOG==\nAttached GPUs : 1\nGPU 0000:1:0.0\n Product Name : Tesla T4\n MIG Device\n' >profile/log
printf '<nvidia_smi_log><gpu id="0:1:0.0"><product_name>L4</product_name></gpu></nvidia_smi_log>' >profile/xml
cp "$tests"/profiles/* profile
printf '0: name;compute_cap;memory.total [MiB]\r\n0: "Tesla T4";7,5;15360\r\n' >profile/csv
printf 'NVIDIA A100, 8.0, 40960 MiB, 535.54.03, GPU-1\n' >profile/bare
printf 'rtx 4090,Ampere 8.6+PTX;90a compute_100f gfx90a:xnack+' >targets/list
printf '!MEMORY 1.5GiB FEATURES bf16 CUDNN 9.1 COMPUTE_CAPABILITY 80' >targets/needs
mkdir -p pattern
printf '%s' '^(?!a|\d)[^x-z[:alpha:]]{1,3}(g.*?m)+\b\x41$' >pattern/each
