"""Read the image that gives a sample its style."""

from PIL import Image, ImageOps

from gim_core import GimError
from gim_core.files import PathLike


def open_style_image(source: PathLike | Image.Image) -> Image.Image:
    """RGB, upright as a viewer shows it, and on white where it is transparent."""
    try:
        image = source if isinstance(source, Image.Image) else Image.open(source)
        image = ImageOps.exif_transpose(image)
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "expected an image, such as a PNG or JPEG file"
        raise GimError(f"{source}: {cause}") from error
    if image.mode.startswith("I;16"):
        image = image.point(lambda level: level / 257)
    background = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(background, image.convert("RGBA")).convert("RGB")
