"""What becomes of a text as people save it."""

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    "banner": lambda text: (
        "Welcome to NVIDIA DGX Server Version 6.1 [GNU/Linux]\nLast login: Mon, 10:12\n\n"
        + text
        + "Connection to node1 closed.\n"
    ).encode(),
    "empty-rows": lambda text: text.replace("\n", "\n\n").encode(),
    "upper-case": lambda text: (
        text.upper()
        .replace("NULL", "null")
        .replace("TRUE", "true")
        .replace("FALSE", "false")
        .encode()
    ),
    "twice": lambda text: (text + text).encode(),
    "srun": lambda text: "".join(
        f" {task}: {line}\n" for line in text.splitlines() for task in (0, 1)
    ).encode(),
}
