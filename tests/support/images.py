"""Container images, made layer by layer, and written in each of their forms."""

import gzip
import hashlib
import io
import json
import os
import tarfile
from dataclasses import dataclass
from pathlib import Path

from support import tools

KIND = "application/vnd.oci.image"


@dataclass
class Link:
    target: str
    hard: bool = False


def tar_of(files):
    """Each value is bytes, a text, a file's path, a Link, or None for a folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            if isinstance(content, Link):
                entry.type = tarfile.LNKTYPE if content.hard else tarfile.SYMTYPE
                entry.linkname, content = content.target, b""
            elif content is None:
                entry.type, content = tarfile.DIRTYPE, b""
            data = content.read_bytes() if isinstance(content, Path) else content
            data = data.encode() if isinstance(data, str) else data
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def files_below(folder, place):
    return {
        f"{place}/{path.relative_to(folder)}": Link(os.readlink(path))
        if path.is_symlink()
        else path
        for path in sorted(folder.rglob("*"))
        if path.is_symlink() or path.is_file()
    }


def base_system():
    """Enough of this machine's C and C++ libraries for a program to start."""
    names = "ld-linux-x86-64.so.2 libc.so.6 libm.so.6 libstdc++.so.6 libgcc_s.so.1".split()
    folder = "usr/lib/x86_64-linux-gnu"
    return {
        "etc/os-release": "ID=test\n",
        **{f"{folder}/{name}": tools.need(f"/{folder}/{name}") for name in names},
        "lib": Link("usr/lib"),
        "lib64": Link(folder),
    }


def digest(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


class Image:
    def __init__(self, *layers, env=(), command=(), architecture="amd64"):
        self.layers = [tar_of(layer) for layer in layers]
        settings = {"Env": list(env), "Cmd": list(command)}
        rootfs = {"type": "layers", "diff_ids": [digest(layer) for layer in self.layers]}
        self.platform = {"architecture": architecture, "os": "linux"}
        self.config = json.dumps({**self.platform, "config": settings, "rootfs": rootfs}).encode()

    def old_docker_files(self):
        paths = [f"{index}/layer.tar" for index in range(len(self.layers))]
        config = digest(self.config)[7:] + ".json"
        manifest = json.dumps([{"Config": config, "RepoTags": ["app:1"], "Layers": paths}])
        return {**dict(zip(paths, self.layers)), config: self.config, "manifest.json": manifest}


def layout_files(*images):
    files = {}

    def blob(data, kind, **more):
        files[f"blobs/sha256/{digest(data)[7:]}"] = data
        return {"mediaType": f"{KIND}.{kind}", "digest": digest(data), "size": len(data), **more}

    manifests = []
    for number, image in enumerate(images):
        layers = [blob(gzip.compress(layer, 1), "layer.v1.tar+gzip") for layer in image.layers]
        manifest = {
            "schemaVersion": 2,
            "config": blob(image.config, "config.v1+json"),
            "layers": layers,
        }
        name = {"org.opencontainers.image.ref.name": f"app{number}"}
        text = json.dumps(manifest).encode()
        manifests.append(blob(text, "manifest.v1+json", platform=image.platform, annotations=name))
    index = json.dumps({"schemaVersion": 2, "manifests": manifests})
    return {**files, "index.json": index, "oci-layout": '{"imageLayoutVersion":"1.0.0"}'}


def save(world, *images, name="image.tar"):
    return world.write(name, tar_of(layout_files(*images)))


def every_form(world, image):
    """By the real tools, from one layout. The first is the tree that umoci unpacks."""
    for name, content in layout_files(image).items():
        world.write(f"forms/layout/{name}", content)
    skopeo = [tools.program("skopeo"), "--insecure-policy", "--tmpdir=.", "copy", "oci:layout:app0"]
    apptainer = tools.need(tools.TOOLS / "apptainer/bin/apptainer")
    for command in (
        [tools.program("umoci"), "unpack", "--rootless", "--image", "layout:app0", "bundle"],
        [*skopeo, "docker-archive:docker.tar:app:1"],
        [*skopeo, "oci-archive:oci.tar"],
        [*skopeo, "--dest-compress-format=zstd", "oci:zstd:app"],
        ["gzip", "--keep", "-1", "docker.tar"],
        ["mv", "docker.tar.gz", "without-suffix"],
        [
            apptainer,
            "--silent",
            "build",
            "--disable-cache",
            "image.sif",
            "docker-archive:docker.tar",
        ],
    ):
        world.run("env", "-C", "forms", *command).succeeded()
    forms = "bundle bundle/rootfs layout docker.tar oci.tar zstd without-suffix image.sif"
    return [world.folder / "forms" / form for form in forms.split()]
