"""Prints what rust-analyzer resolves each name under a directory to.

The workspace is described with every feature on, and with no outside crates but
those that Debian's librust packages have installed, so nothing is downloaded or
built. A name that rust-analyzer leaves unresolved, as it does in code for
another platform, is reported as unknown.
"""

import collections
import glob
import json
import os
import re
import subprocess
import sys
import tempfile

LIBRARY = {"lib", "rlib", "cdylib", "proc-macro"}
DEFINITION = 1


def output(*argv):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def project(root):
    """Returns the workspace in the form of rust-project.json."""
    packages = json.loads(output("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path", root + "/Cargo.toml"))["packages"]
    targets = [(p, t) for p in packages for t in p["targets"]]
    libraries = {p["name"]: i for i, (p, t) in enumerate(targets) if LIBRARY & set(t["kind"])}
    # A workspace's own switches, such as tokio_unstable, are named after its crates.
    switches = [name.replace("-", "_") + "_unstable" for name in libraries]
    outside = []
    for name in sorted({d["name"] for p in packages for d in p["dependencies"]} - set(libraries)):
        for source in glob.glob(f"/usr/share/cargo/registry/{name}-[0-9]*/src/lib.rs")[:1]:
            libraries[name] = len(targets) + len(outside)
            outside.append(crate(name, source, "2021", [], cfg=['feature="std"', 'feature="alloc"'], is_workspace_member=False))
    names = [t["name"] for _, t in targets] + [c["display_name"] for c in outside]
    crates = []
    for package, target in targets:
        library = bool(LIBRARY & set(target["kind"]))
        needs = {
            d["rename"] or d["name"]: d["name"] for d in package["dependencies"]
            if not (library and d["kind"] and depends(packages, d["name"], package["name"]))
        }
        if not library:
            needs[package["name"]] = package["name"]
        crates.append(crate(
            target["name"], target["src_path"], target["edition"],
            [(libraries[n], names[libraries[n]] if alias == n else alias) for alias, n in needs.items() if n in libraries],
            cfg=["test", "debug_assertions", *switches, *(f'feature="{f}"' for f in package["features"])],
            is_workspace_member=True, is_proc_macro="proc-macro" in target["kind"],
        ))
    sysroot = output("rustc", "--print", "sysroot").strip()
    source = sysroot + "/lib/rustlib/src/rust/library"
    # Left to itself, rust-analyzer asks cargo how these fit together, which needs the network.
    standard = ["core", "alloc", "std"]
    library = [crate(name, f"{source}/{name}/src/lib.rs", "2024", enumerate(standard[:i])) for i, name in enumerate(standard)]
    return {"sysroot": sysroot, "sysroot_src": source, "sysroot_project": {"crates": library}, "crates": crates + outside}


def depends(packages, user, name):
    """Reports whether a package leads back to another, whose library then cannot have it for tests."""
    seen = [user]
    for at in seen:
        seen += {d["name"] for p in packages if p["name"] == at for d in p["dependencies"]} - set(seen)
    return name in seen


def crate(name, source, edition, deps, **more):
    deps = [{"crate": i, "name": alias.replace("-", "_")} for i, alias in deps]
    return {"display_name": name.replace("-", "_"), "root_module": source, "edition": edition, "deps": deps, **more}


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def message(data):
    """Decodes a protocol buffer into lists of values by field number."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def occurrences(document):
    """Yields the line, column, symbol and role of each name in a SCIP document."""
    for found in map(message, document[2]):
        line, at = varint(found[1][0], 0)
        yield line, varint(found[1][0], at)[0], found[2][0].decode(), sum(found[3])


def last_names(symbol):
    """Returns Type.method, or an item's name; None for a field, variant, module or local."""
    path = symbol.split(" ", 4)[-1]
    if found := re.search(r"impl#\[(`[^`]*`|[^\]]*)\](?:\[(?:`[^`]*`|[^\]]*)\])?(\w+)\(\)\.$", path):
        owner = re.fullmatch(r"(?:&(?:'\w+ )?(?:mut )?|dyn )*(?:\w+::)*(\w+)(?:<.*>)?(?: \+.*)?", found[1].strip("`"))
        return owner and f"{owner[1]}.{found[2]}"
    if found := re.search(r"(?:^|/)(\w+)#(\w+)\(\)\.$", path):
        return f"{found[1]}.{found[2]}"
    found = re.search(r"(?:^|/)(\w+)(?:#|\.|\(\)\.|!)$", path)
    return found and found[1]


def main(root):
    with tempfile.TemporaryDirectory() as scratch:
        # The index holds only files below the project's description.
        copy = scratch + "/workspace"
        subprocess.run(["cp", "-r", root, copy], check=True)
        with open(copy + "/rust-project.json", "w") as description:
            json.dump(project(copy), description)
        with open(scratch + "/config.json", "w") as config:
            json.dump({"cargo": {"cfgs": []}}, config)  # the default turns on cfg(miri)
        output("rust-analyzer", "scip", copy, "--config-path", config.name, "--output", scratch + "/index.scip")
        with open(scratch + "/index.scip", "rb") as index:
            report(root, index.read())


def report(root, index):
    files = {d[1][0].decode(): list(occurrences(d)) for d in map(message, message(index)[2])}
    definitions, fields = collections.defaultdict(dict), collections.defaultdict(list)
    for path, names in files.items():
        print(json.dumps({"file": path}))
        modules = [s for _, _, s, role in names if role & DEFINITION and s.endswith("/")]
        own = min((s.split(" ", 4)[-1] for s in modules), key=len, default="")
        for _, _, symbol, role in names:
            if role & DEFINITION and symbol.endswith("."):
                fields[symbol].append(path)
            if role & DEFINITION and (name := last_names(symbol)):
                inline = re.match(r"(?:\w+/)*", symbol.split(" ", 4)[-1].removeprefix(own))[0]
                definitions[symbol][path] = inline.replace("/", ".") + name
                print(json.dumps({"decl": path, "name": definitions[symbol][path]}))
    # A file that several crates share is indexed under the name of only one.
    ours = {s.split(" ")[2] for names in files.values() for _, _, s, role in names if role & DEFINITION and not s.startswith("local")}
    shared = collections.defaultdict(dict)
    for symbol, places in definitions.items():
        shared[symbol.split(" ", 4)[-1]].update(places)
    for path, names in files.items():
        resolved = set()
        for line, column, symbol, role in names:
            # A field and a method of one name are one symbol of the graph.
            if field := re.search(r"(\w+)#(\w+)\.$", symbol):
                for decl in fields.get(symbol, ()):
                    print(json.dumps({"decl": decl, "name": f"{field[1]}.{field[2]}", "user": path}))
            places = definitions.get(symbol, {})
            if not places and not symbol.startswith("local") and symbol.split(" ")[2] in ours:
                places = shared.get(symbol.split(" ", 4)[-1], {})
            if len(places) == 1 or path in places or not places:
                resolved.add((line, column))
            if len(places) == 1 and path not in places:
                (decl, name), = places.items()
                print(json.dumps({"decl": decl, "name": name, "user": path}))
        with open(os.path.join(root, path), "rb") as source:
            words = {
                word[0].decode()
                for line, text in enumerate(source)
                for word in re.finditer(rb"[A-Za-z_]\w*", text.split(b"//")[0])
                if (line, word.start()) not in resolved
            }
        for word in sorted(words):
            print(json.dumps({"unknown": word, "user": path}))


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
