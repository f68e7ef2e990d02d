"""Pack the plugin for "Install from ZIP": make_zip.py OUT.zip."""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = (
    "__init__.py",
    "metadata.txt",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "core",
    "gui",
    "resources",
    "docs",
)


def make_zip(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name in SHIPPED:
            for path in sorted([ROOT / name, *(ROOT / name).rglob("*")]):
                relative = path.relative_to(ROOT)
                if path.is_file() and not any(
                    part.startswith((".", "__pycache__")) for part in relative.parts
                ):
                    archive.write(path, Path("tweet_atlas", relative))


if __name__ == "__main__":
    make_zip(Path(sys.argv[1]))
