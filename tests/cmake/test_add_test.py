"""gpuprobe_add_test()."""

import pytest

from support import tools
from support.project import FIND, FIND_CUDA, KERNEL
from support.world import gpu_uuid


def test_ctest_skips_without_a_gpu_and_spreads_over_several(world, project):
    # Each test waits for the other, so both pass only if they run at once.
    script = world.write(
        "meet.sh",
        'echo "$CUDA_VISIBLE_DEVICES" >"$1"; until [ -s a ] && [ -s b ]; do sleep 0.02; done',
    )
    tests = "".join(f"gpuprobe_add_test(NAME {name} COMMAND sh {script} {name})\n" for name in "ab")
    project.write(
        f"{FIND}enable_testing()\n{tests}gpuprobe_add_test(NAME many COMMAND false GPUS 3)"
    ).configure(GPUPROBE_TARGETS="A100").succeeded()
    ctest = [
        project.cmake.replace("cmake", "ctest"),
        "--test-dir",
        project.binary,
        "-j4",
        "--timeout",
        "60",
    ]
    assert world.run(*ctest).succeeded().out.count("***Skipped") == 3
    world.gpus(80, 75, 86)
    assert world.run(*ctest).succeeded().out.count("***Skipped") == 1
    assert {(project.binary / name).read_text().strip() for name in "ab"} == {
        gpu_uuid(0),
        gpu_uuid(2),
    }


@pytest.mark.slow
def test_a_test_is_judged_by_the_code_that_it_runs(world, project):
    text = """enable_testing()
gpuprobe_add_test(NAME early COMMAND host "" "a;b" "[" "]")
gpuprobe_add_test(NAME by_file COMMAND $<TARGET_FILE:host> "" "a;b" "[" "]" GPUS 1)
gpuprobe_add_test(NAME plain COMMAND true)
add_custom_target(true)
add_library(fast SHARED fast.cu)
add_library(app::fast ALIAS fast)
gpuprobe_set_architectures(fast TARGETS H100 SPECIALIZE ARCH)
add_library(objects OBJECT fast.cu)
set_target_properties(objects PROPERTIES CUDA_ARCHITECTURES 100 POSITION_INDEPENDENT_CODE ON)
add_library(middle SHARED $<TARGET_OBJECTS:objects>)
target_link_libraries(middle PRIVATE app::fast)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE middle)"""
    host = "int main(int count, char** words) { return count != 5 || words[1][0] || words[2][1] != ';'; }"
    project.write(FIND_CUDA + text, fast_cu=KERNEL, host_cpp=host).make(
        GPUPROBE_TARGETS="A100;H100"
    )
    ctest = [project.cmake.replace("cmake", "ctest"), "--test-dir", project.binary]
    assert world.gpus(90).run(*ctest).succeeded().out.count("Passed") == 3
    assert world.gpus(80).run(*ctest).succeeded().out.count("***Skipped") == 2
    assert world.run(*ctest, env={"GPUPROBE_TESTS_NEED_GPU": "1"}).out.count("***Failed") == 2


@pytest.mark.slow
def test_a_cuda_test_is_skipped_on_amd(world, project):
    text = "enable_testing()\nadd_executable(app main.cu)\ngpuprobe_add_test(NAME app COMMAND app)"
    project.write(FIND_CUDA + text).make(GPUPROBE_TARGETS="A100;gfx1030")
    run = world.amd_gpus(100300).run(
        project.cmake.replace("cmake", "ctest"), "--test-dir", project.binary
    )
    assert "***Skipped" in run.out


def test_add_tests_other_keywords(world, project):
    text = """enable_testing()
gpuprobe_add_test(NAME lists COMMAND test "$<1:a;=;a>" COMMAND_EXPAND_LISTS)
gpuprobe_add_test(NAME release COMMAND true CONFIGURATIONS Release GPUS 1)"""
    project.write(FIND + text).configure(GPUPROBE_TARGETS="A100").succeeded()
    ctest = [project.cmake.replace("cmake", "ctest"), "--test-dir", project.binary, "-V", "-C"]
    runs = [world.gpus(80).run(*ctest, name).succeeded() for name in ("Debug", "Release")]
    assert [run.out.count("   Passed") for run in runs] == [1, 2] and '"a" "=" "a"' in runs[0].out


@pytest.mark.parametrize("resource", ["gpus", "licences"])
@pytest.mark.parametrize("way", ["generated", "named", "absent"])
def test_a_gpu_test_stands_beside_the_projects_own_resources(world, project, resource, way):
    local = f'[{{"{resource}": [{{"id": "0", "slots": 100}}]}}]'
    file = world.write("r.json", f'{{"version": {{"major": 1, "minor": 0}}, "local": {local}}}')
    own = f"add_test(NAME own COMMAND true)\nset_tests_properties(own PROPERTIES RESOURCE_GROUPS {resource}:1)\n"
    if way == "generated":
        own += f"""add_test(NAME generate COMMAND true)
set_tests_properties(generate PROPERTIES GENERATED_RESOURCE_SPEC_FILE {file} FIXTURES_SETUP resources)
set_tests_properties(own PROPERTIES FIXTURES_REQUIRED resources)"""
    project.file("sub/CMakeLists.txt", own)
    named = f"set(CTEST_RESOURCE_SPEC_FILE {file})\n" if way == "named" else ""
    project.cmake = tools.cmake("newest")
    text = "enable_testing()\ngpuprobe_add_test(NAME ours COMMAND true)\nadd_subdirectory(sub)"
    project.write(FIND + named + text).configure(GPUPROBE_TARGETS="A100").succeeded()
    ctest = [str(project.cmake).removesuffix("cmake") + "ctest", "--test-dir", project.binary]
    out = world.gpus(80).run(*ctest).succeeded().out
    assert out.count("Passed") == (3 if way == "generated" else 2)
