"""Holds that each file includes the standard header of each name that it uses.

One standard library brings in more than another, so the compiler cannot tell. A header of the
project's may do the including.
"""

import re
import sys
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
NAMES = {
    "algorithm": """all_of any_of binary_search clamp copy_if copy_n count count_if equal find
        find_first_of find_if find_if_not lower_bound max max_element min min_element none_of
        remove_if replace replace_if rotate shuffle sort stable_partition stable_sort""",
    "array": "array",
    "atomic": "atomic",
    "bitset": "bitset",
    "charconv": "from_chars to_chars",
    "cctype": "tolower",
    "clocale": "setlocale",
    "cmath": "llround",
    "condition_variable": "condition_variable",
    "csignal": "raise signal",
    "cstdint": "int64_t intptr_t uint16_t uint32_t uint64_t uintptr_t",
    "cstdio": "FILE fclose fflush fopen fprintf fputs fwrite printf puts rename snprintf",
    "cstdlib": "_Exit atexit exit free getenv",
    "cstring": "memcpy memset strerror strstr",
    "ctime": "strftime",
    "deque": "deque",
    "exception": "current_exception exception_ptr rethrow_exception",
    "filesystem": "filesystem",
    "fstream": "ofstream streamoff",
    "functional": "function less",
    "future": "async future launch",
    "iterator": "back_inserter",
    "limits": "numeric_limits",
    "map": "map",
    "memory": "make_shared make_unique shared_ptr unique_ptr",
    "mutex": "lock_guard mutex unique_lock",
    "numeric": "iota",
    "optional": "nullopt optional",
    "random": "mt19937 random_device",
    "set": "set",
    "stdexcept": "runtime_error",
    "string": "string to_string u16string wstring",
    "string_view": "string_view wstring_view",
    "thread": "thread",
    "tuple": "make_tuple tie tuple",
    "type_traits": "conditional_t enable_if_t is_enum_v is_integral_v is_signed_v",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "exchange",
    "vector": "vector",
}
HEADER_OF = {name: header for header, names in NAMES.items() for name in names.split()}
# Any container brings these, or several headers have them.
EVERYWHERE = """abs begin end errc exception hash in_place initializer_list ios move pair ptrdiff_t
    remove size size_t swap""".split()


def code_of(path: Path) -> str:
    return re.sub(r'R"\(.*?\)"|//[^\n]*', "", path.read_text(), flags=re.DOTALL)


@cache
def headers_of(path: Path) -> frozenset[str]:
    found: set[str] = set()
    for name in re.findall(r'#include [<"](.*)[>"]', code_of(path)):
        own = [file for file in (SOURCES / name, SOURCES / "include" / name) if file.is_file()]
        found |= headers_of(own[0]) if own else {name}
    return frozenset(found)


def main() -> int:
    faults = []
    for path in sorted(SOURCES.rglob("*.[ch]pp")):
        for name in sorted(set(re.findall(r"\bstd::(\w+)", code_of(path))) - set(EVERYWHERE)):
            if name not in HEADER_OF:
                faults.append(f"{path}: add std::{name} to tools/includes.py")
            elif HEADER_OF[name] not in headers_of(path):
                faults.append(f"{path}: std::{name} needs <{HEADER_OF[name]}>")
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
