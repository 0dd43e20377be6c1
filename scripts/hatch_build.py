"""The build hook. It compiles the kernels and the books that ship, and adds top_level.txt.

`spacy package` finds a component's distribution only through that file, which hatchling does not
write, and would leave patternner out of a packaged pipeline's requirements.
"""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_KERNELS = runpy.run_path(str(Path(__file__).with_name("build_kernels.py")))
_ONLY_FOR_MINING = ("mlxtend", "nltk", "pandas", "scikit-learn", "scipy")


class BuildHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        requirements = self.metadata.core.dependencies
        needed = [line for line in requirements if not line.startswith(_ONLY_FOR_MINING)]
        return needed + ["ziglang>=0.13"] * _KERNELS["lacks_compiler"]()

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            modules = _KERNELS["build_all"]()
        except _KERNELS["BuildError"] as error:
            sys.exit(f"error: {error}")
        build_data["artifacts"] += [f"/patternner/kernels/{module.name}" for module in modules]
        build_data["pure_python"], build_data["infer_tag"] = False, True

        self.folder = tempfile.TemporaryDirectory()
        if version != "editable":  # a checkout's code changes, and its books with it
            compiled = str(Path(self.folder.name, "precompiled"))
            command = [sys.executable, "-m", "scripts.precompile_books", compiled]
            subprocess.run(command, cwd=self.root, check=True)
            build_data["force_include"][compiled] = "patternner/precompiled"
        (file := Path(self.folder.name, "top_level.txt")).write_text("patternner\n")
        target = f"patternner-{self.metadata.version}.dist-info/{file.name}"
        for key in ("force_include", "force_include_editable"):
            build_data[key][str(file)] = target

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
