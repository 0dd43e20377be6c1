"""Compile the kernels into two extension modules: one for annotating and one for mining.

Each is made from one file that joins its sources, so that the C compiler can inline across them
and they need no .pxd files. Constants and the short names of types are written out on the way,
since Cython would look them up in a dictionary.

    python scripts/build_kernels.py            # in place, if a source has changed
    python scripts/build_kernels.py --checked  # with every index checked, for the tests
"""

import ast
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "patternner.kernels"
KERNELS = ROOT / "patternner" / "kernels"
MODULES = ("engine", "mining")
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "wraparound": False,
    "auto_pickle": False,
    "binding": False,
}
FLAGS = ["-O3", "-g0", "-fwrapv", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off"]
# Not the building machine's own processor, since a wheel runs on others. NumPy needs this one too.
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")  # now, as its first call is not safe in threads
_NUMBERS = ("Index", "Flag", "Int", "Long", "Bits", "float")
_SIGNAL = "cython.exceptval(987654321, check=True)"


class BuildError(Exception):
    pass


class _TypedComparisons(ast.NodeTransformer):
    """Cython takes a variable that is given a comparison's result for a Python object."""

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        return ast.parse(f"cython.cast(cython.bint, {ast.unparse(node)})", mode="eval").body


class Joiner(ast.NodeTransformer):
    """Collects the statements of some source files, each after those of the files it imports."""

    def __init__(self) -> None:
        self.statements: list[ast.stmt] = []
        self._constants: dict[str, dict[str, Any]] = {}
        """For each file that was read, its constants and its names of types."""
        self._visible: dict[str, Any] = {}
        self._defined_in: dict[str, str] = {}

    def add(self, module: str) -> None:
        if module in self._constants:
            return
        path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
        constants: dict[str, Any] = {}
        for statement in ast.parse(path.read_text("utf-8")).body:
            match statement:
                case ast.ImportFrom(str(home), names) if home.startswith(PACKAGE):
                    self.add(home)
                    theirs = self._constants[home]
                    constants |= {n.name: theirs[n.name] for n in names if n.name in theirs}
                case ast.Assign([ast.Name(name)], value) if module.endswith(".types"):
                    constants[name] = value
                case ast.Assign():
                    self._evaluate(statement, constants, module)
                case ast.FunctionDef(name) | ast.ClassDef(name):
                    self._define(name, module)
                    self._visible = constants
                    self.statements.append(self.visit(statement))
                case ast.Import() | ast.ImportFrom():
                    if ast.dump(statement) not in map(ast.dump, self.statements):
                        self.statements.append(statement)
        self._constants[module] = constants

    def visit_Name(self, node: ast.Name) -> ast.expr:
        value = self._visible.get(node.id)
        if isinstance(value, ast.expr):
            return value
        return ast.Constant(value) if isinstance(value, int | float) else node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> ast.AST:
        return _TypedComparisons().visit(self.generic_visit(node))

    visit_AugAssign = visit_Assign

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Unless it is told of a result that may signal an error, Cython asks Python for one after
        every call."""
        is_compiled = any(ast.unparse(name) == "cython.cfunc" for name in node.decorator_list)
        if is_compiled and ast.unparse(node.returns or ast.Constant(None)) in _NUMBERS:
            node.decorator_list.append(ast.parse(_SIGNAL, mode="eval").body)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        if isinstance(node.annotation, ast.Constant):  # a class that names itself
            node.annotation = ast.Name(str(node.annotation.value))
        return self.generic_visit(node)

    def _evaluate(self, statement: ast.Assign, constants: dict[str, Any], module: str) -> None:
        """The constants that are public stay, for Python to import."""
        new: dict[str, Any] = {}
        exec(ast.unparse(statement), dict(constants), new)
        constants |= new
        for name, value in new.items():
            if not name.startswith("_"):
                self._define(name, module)
                self.statements += ast.parse(f"{name} = {value!r}").body

    def _define(self, name: str, module: str) -> None:
        if self._defined_in.setdefault(name, module) != module:
            raise BuildError(f"{name} is defined in both {self._defined_in[name]} and {module}.")


def joined_source(name: str) -> str:
    joiner = Joiner()
    for path in sorted((KERNELS / name).glob("[!_]*.py")):
        joiner.add(f"{PACKAGE}.{name}.{path.stem}")
    return ast.unparse(ast.Module(joiner.statements, []))


def compiler() -> list[str]:
    """The command of the one that Python was built with, or else of the one from `ziglang`."""
    named = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")
    for command in (named, ["cc"]):
        if command and shutil.which(command[0]):
            return command + ["-msse4.2", "-mpopcnt"] * _IS_X86
    return [
        sys.executable,
        "-m",
        "ziglang",
        "cc",
        "-mcpu=x86_64_v2" if _IS_X86 else "-mcpu=baseline",
    ]


def lacks_compiler() -> bool:
    return "ziglang" in compiler()


def _include_folder() -> Path:
    folder = Path(sysconfig.get_path("include"))
    if not (folder / "Python.h").exists():
        version = sysconfig.get_python_version()
        raise BuildError(
            f"patternner compiles its engine as it is installed, and Python's headers are not in "
            f"{folder}. Install them: `apt install python{version}-dev` on Debian or Ubuntu, "
            f"`dnf install python{version}-devel` on Fedora."
        )
    return folder


def _link_flags() -> list[str]:
    if sys.platform == "win32":
        library = f"python{sys.version_info.major}{sys.version_info.minor}"
        return ["-shared", "-DMS_WIN64", f"-L{Path(sys.base_prefix, 'libs')}", f"-l{library}"]
    if sys.platform == "darwin":
        return ["-shared", "-undefined", "dynamic_lookup"]
    return ["-shared", "-fPIC", "-fno-semantic-interposition", "-lm"]


def build(name: str, *, checked: bool = False) -> Path:
    """Compile one of the MODULES beside its sources, unless that is up to date."""
    target = KERNELS / f"_{name}{_SUFFIX}"
    directives = DIRECTIVES | {"boundscheck": checked, "initializedcheck": checked}
    flags = [*FLAGS, "-O1"] if checked else FLAGS
    header = ", ".join(f"{key}={value}" for key, value in directives.items())
    source = f"# cython: {header}\n{joined_source(name)}\n"
    # The module holds this digest, so no other file need say what it was built from.
    digest = hashlib.sha256(repr((source, flags, _IS_X86)).encode()).hexdigest()
    if target.exists() and digest.encode() in target.read_bytes():
        return target
    include, work = _include_folder(), ROOT / "build" / "kernels"
    work.mkdir(parents=True, exist_ok=True)
    joined, draft = work / f"_{name}.py", work / target.name
    joined.write_text(source, "utf-8")
    module, c_file = f"{PACKAGE}._{name}", joined.with_suffix(".c")
    _run([sys.executable, "-m", "cython", "--module-name", module, joined.name], work)
    with c_file.open("a") as file:
        file.write(f'const char patternner_source_digest[] = "{digest}";\n')
    command = [*compiler(), *flags, "-w", "-DNDEBUG", f"-I{include}", c_file.name]
    _run([*command, *_link_flags(), "-o", draft.name], work)
    return draft.replace(target)


def build_all(*, checked: bool = False) -> list[Path]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: build(name, checked=checked), MODULES))


def _run(command: list[str], folder: Path) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode:
        raise BuildError(f"patternner's engine could not be compiled: {shlex.join(command)}")


if __name__ == "__main__":
    try:
        build_all(checked="--checked" in sys.argv)
    except BuildError as error:
        sys.exit(f"error: {error}")
