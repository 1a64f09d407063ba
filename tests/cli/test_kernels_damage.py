"""gpuprobe kernels on code that was cut short or overwritten."""

import struct

import pytest

from support.binaries import compile_cuda, gencode, place_of_section, states
from support.kernels import HOLLOW


def build(world, form, image="sm_80"):
    flags = [form, *gencode(image)]
    return compile_cuda(world, "k", *flags, source=HOLLOW, version="13.0").read_bytes()


def is_called_damaged(world, content):
    run = world.gpuprobe("kernels", world.write("broken", content))
    return run.status == 3 and "[file-damaged]" in run.err


def zeroed(content, start, size):
    return content[:start] + bytes(size) + content[start + size :]


@pytest.mark.parametrize("form", ["-cubin", "-fatbin"])
def test_a_table_that_is_half_zeros(world, form):
    whole = build(world, form)
    assert not is_called_damaged(world, whole)
    at = whole.index(b"\x7fELF")
    places = [place_of_section(whole[at:], name) for name in (".shstrtab", ".strtab", ".symtab")]
    places.append((struct.unpack_from("<Q", whole, at + 0x28)[0], 64 * 16))
    for start, size in places:
        assert is_called_damaged(world, zeroed(whole, at + start + size // 2, size // 2)), start
    assert is_called_damaged(world, zeroed(whole, at + 16, 2))


def test_an_embedded_cubin_with_its_section_table_first_is_whole(world):
    cubin = bytearray(build(world, "-cubin"))
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    size = 64 * struct.unpack_from("<H", cubin, 0x3C)[0]
    cubin = cubin[:64] + cubin[table : table + size] + cubin[64:table]
    struct.pack_into("<QQ", cubin, 0x20, 0, 64)  # No segments, and the sections behind the header.
    struct.pack_into("<H", cubin, 0x38, 0)
    for offset in range(128 + 24, 64 + size, 64):
        struct.pack_into("<Q", cubin, offset, struct.unpack_from("<Q", cubin, offset)[0] + size)
    world.write("code", bytes(cubin))
    data = world.write("data.s", '.section .rodata\n.incbin "code"\n')
    world.run("c++", "-shared", "-Wl,-z,noexecstack", data, "-o", "libk.so").succeeded()
    assert states(world, "libk.so", "A100")["works"] == "runs"


def test_a_cubin_without_its_last_bytes(world):
    assert is_called_damaged(world, build(world, "-cubin")[:-8])


def test_ptx_that_is_cut_short_or_has_a_hole(world):
    whole = build(world, "-ptx", "compute_90")
    assert not is_called_damaged(world, whole + bytes(8))
    for word in (b".extern .func", b".global .align", b".visible .entry", b".param", b"ret;"):
        for end in (whole.index(word), whole.rindex(word)):
            assert is_called_damaged(world, whole[: end + len(word)]), word
    assert is_called_damaged(world, zeroed(whole, len(whole) // 2, 512))


def test_an_image_that_claims_to_be_huge_is_refused(world):
    path = compile_cuda(
        world,
        "k",
        "-fatbin",
        "-Xfatbin=-compress-all",
        *gencode("sm_80"),
        source=HOLLOW,
        version="13.0",
    )
    content = bytearray(path.read_bytes())
    struct.pack_into("<Q", content, 16 + 0x38, 1 << 36)
    run = world.gpuprobe("kernels", world.write("k", bytes(content)))
    assert run.status == 3 and "[file-damaged]" in run.err


def test_registers_without_their_record(world):
    """As in the kernels of cuBLAS that were assembled by hand."""

    def registers(content):
        kernels = world.gpuprobe("kernels", "--json", world.write("k.cubin", content)).json[
            "kernels"
        ]
        return [kernel["targets"][0]["registers"] for kernel in kernels]

    whole = build(world, "-cubin")
    without = whole.replace(b"\x04\x2f\x08\x00", b"\x04\x11\x08\x00")
    assert without != whole
    assert registers(without) == registers(whole)
