"""The page of renders."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

STYLE = """
body { font: 14px system-ui, sans-serif; margin: 2em; }
td { padding: 0.1em 2em 0.1em 0; }
main { display: flex; flex-wrap: wrap; gap: 1em; margin-top: 2em; }
figure { margin: 0; width: 192px; overflow-wrap: anywhere; }
img { width: 100%; }
.failed { outline: 3px solid #c33; }
"""
SHOWN = ("seed", "kind", "nearest_kind", "open_border", "chamfer_to_training", "score")


def build_page(result: Mapping[str, Any]) -> str:
    rows = "".join(
        f"<tr><td>{escape(name)}</td><td>{_format_value(value)}</td></tr>"
        for name, value in result["summary"].items()
    )
    title = f"Evaluation of {escape(result['model'])}"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style><h1>{title}</h1><table>{rows}</table>"
        "<p>A red frame marks a failed check, debris or the wrong category.</p>"
        f"<main>{_build_figures(result['samples'])}</main>\n"
    )


def _build_figures(samples: Sequence[Mapping[str, Any]]) -> str:
    figures = []
    for sample in samples:
        # Results of the first releases have no checks.
        failed_checks = sample.get("failed", ())
        failed = failed_checks or sample.get("debris") or sample.get("right_kind") is False
        failed = failed or sample.get("empty")
        absence = "no surface" if sample.get("empty") else "not sampled"
        image_element = f'<img src="{sample["render"]}" alt="">' if "render" in sample else absence
        facts = "".join(
            f"<br>{key}: {_format_value(sample[key])}"
            for key in SHOWN
            if sample.get(key) is not None
        )
        facts += "".join(f"<br>failed: {name}" for name in failed_checks)
        caption = f"<figcaption><b>{escape(sample['prompt'])}</b>{facts}</figcaption>"
        figures.append(
            f'<figure class="{"failed" * bool(failed)}">{image_element}{caption}</figure>'
        )
    return "\n".join(figures)


def _format_value(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else escape(str(value))
