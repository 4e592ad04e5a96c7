"""For generators that work in normalised coordinates. It registers no category."""

from gimdiff_train.procedural.prop import Prop


def scale_and_ground(prop: Prop, factor: float = 1.0) -> None:
    """Multiply every length by `factor`, and move the lowest point to y = 0."""
    lowest = min(part.shape.points[..., 1].min() for part in prop.parts.values())
    prop.transform_parts(lambda shape: shape.move(y=-lowest).scale(factor, factor, factor))


def vary_proportion(prop: Prop, axes: str, low: float, high: float) -> None:
    """Scale every part along `axes`, such as "xz", by one log-uniform factor."""
    factor = low * (high / low) ** prop.sample_uniform(0, 1)
    x, y, z = (factor if axis in axes else 1.0 for axis in "xyz")
    prop.transform_parts(lambda shape: shape.scale(x, y, z))
