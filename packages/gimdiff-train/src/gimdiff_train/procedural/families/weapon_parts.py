"""Parts that several families of weapons share. It registers no category."""

from gimdiff_train.procedural.primitives import make_cylinder, make_loft
from gimdiff_train.procedural.prop import Finish, Prop
from gimdiff_train.procedural.shape import Shape

HAFTS = ("wood", "walnut", "oak")
GLOWS = ("cyan glow", "purple glow", "any glow")


def build_blade(style: str, start: float, length: float, width: float) -> Shape:
    """`width` is half the blade's. A profile is (fraction of length, width factor, X offset)."""
    profiles: dict[str, list[tuple[float, float, float]]] = {
        "straight": [(0, 1, 0), (0.3, 0.95, 0), (0.6, 0.9, 0), (0.86, 0.82, 0), (1, 0.04, 0)],
        "tapered": [(0, 1, 0), (0.3, 0.85, 0), (0.6, 0.65, 0), (0.86, 0.45, 0), (1, 0.06, 0)],
        "leaf": [(0, 0.75, 0), (0.25, 0.7, 0), (0.58, 1.15, 0), (0.82, 0.8, 0), (1, 0.04, 0)],
        "katana": [
            (0, 1, 0),
            (0.3, 1, -0.004),
            (0.6, 1, 0.016),
            (0.8, 1, 0.042),
            (0.93, 0.9, 0.066),
            (1, 0.06, 0.105),
        ],
        "curved": [
            (0, 0.65, 0),
            (0.25, 0.7, -0.015),
            (0.5, 0.9, -0.005),
            (0.72, 1.25, 0.04),
            (0.88, 0.8, 0.11),
            (1, 0.04, 0.22),
        ],
        "hooked": [
            (0, 1, 0),
            (0.3, 0.95, 0),
            (0.55, 0.95, 0.05),
            (0.75, 0.9, 0.15),
            (0.9, 0.65, 0.29),
            (1, 0.05, 0.45),
        ],
        "flared": [(0, 0.7, 0), (0.3, 0.75, 0), (0.6, 0.95, 0), (0.83, 1.2, 0), (1, 0.04, 0)],
        "wavy": [
            (index / 8, 1 - 0.95 * (index / 8) ** 2, 0.03 * (-1) ** index * (index > 0))
            for index in range(9)
        ],
    }
    stations = [
        (start + t * length, 0.014 * min(1, 0.3 + factor), factor * width, offset * length)
        for t, factor, offset in profiles[style]
    ]
    return make_loft(
        stations, section="diamond", smooth=style in ("curved", "hooked", "wavy", "leaf")
    ).rotate(y=90)


def add_haft(
    prop: Prop, length: float, radius: float, grip_start: float = 0.04, finish: Finish | None = None
) -> None:
    prop.add_part(
        "handle",
        make_cylinder(radius, length),
        finish or prop.choose_material("a handle|a shaft|a haft", *HAFTS),
    )
    if prop.sample_option("a wrapped grip|a grip", 0.6):
        prop.add_part(
            "grip",
            make_cylinder(radius + 0.009, 0.2, (0, grip_start, 0)),
            prop.choose_material("a grip", "leather", "black leather", "red leather"),
            "ribs",
        )


def draw_blade_material(prop: Prop) -> Finish:
    natural = GLOWS if prop.rng.random() < 0.1 else ("steel", "steel", "silver", "metal")
    main = prop.choose_main_material(*natural, labels="a blade")
    if main.material.emission and not main.required:
        prop.record_fact("magic|magical|enchanted|glowing|with a glowing blade", required=True)
    return main
