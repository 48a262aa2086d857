"""JSON and YAML documents."""

from pathlib import Path
from typing import Any

import yaml

Document = dict[str, Any]


def write_yaml(path: Path, document: Document) -> None:
    path.write_text(yaml.safe_dump(document, sort_keys=False))
