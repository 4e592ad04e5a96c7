"""Words that say nothing that a prop shows, and which the networks learn to ignore."""

from random import Random

from gimdiff_train.procedural.colours import COLOUR_FAMILIES, COLOURS


def _split_phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


COLOUR_WORDS = frozenset(name.rpartition(" ")[2] for name in COLOURS)
ADJECTIVES = _split_phrases(
    """simple, nice, plain, old, new, low poly, low-poly, lowpoly, stylized, stylised, classic,
    fancy, modern, rustic, cute, heavy, ancient, shiny, sturdy, basic, ordinary, typical, beautiful,
    detailed, realistic, cartoon, cartoony, hand-painted, vintage, antique, medieval, fantasy,
    elegant, generic, standard, regular, traditional, cool, pretty, lovely, solid, clean, polished,
    smooth, matte, glossy, handmade, cheap, expensive, everyday, humble, charming, cosy, cozy,
    mysterious, magical, epic, legendary, spooky, creepy, retro, old-fashioned, decorative,
    minimalist, single, lone, high quality, highly detailed, game-ready, 3d, good-looking, neat,
    well-made, crude, rough, fine, common, trusty, abandoned, forgotten, dusty, fresh, tasty,
    victorian, viking, dwarven, elven, pirate, industrial, military, sci-fi, futuristic, urban,
    stunning, gorgeous, photorealistic, whimsical, quaint, proper, sleek, stout, weighty, ornate"""
)
PREFIXES = _split_phrases(
    """a 3d model of, 3d model of, a low poly model of, a render of, a 3d render of, a photo of,
    a dslr photo of, an image of, a picture of, concept art of, a game asset of, a mesh of, make me,
    make, create, generate, please generate, give me, i need, i want, i would like, i'd like,
    can you make, could you model, model, design, build, show me, we need, prop:, asset:,
    game prop:, a studio photograph of, an isometric view of, a close-up of, product shot of,
    a highly detailed render of, a beautiful illustration of, i am looking for, just, draw,
    for my game i need, the level needs, a stylized game model of, masterpiece render of"""
)
TAGS = _split_phrases(
    """8k, 4k, hd, uhd, game ready, game-ready, game asset, low poly, high poly, pbr, pbr textures,
    highly detailed, ultra detailed, high quality, best quality, masterpiece, photorealistic,
    hyperrealistic, realistic, stylized, cartoon style, hand painted, unreal engine,
    unreal engine 5, unity, blender, octane render, 3d render, 3d model, trending on artstation,
    sharp focus, studio lighting, soft lighting, cinematic lighting, dramatic lighting,
    soft shadows, ray tracing, isometric, front view, side view, three-quarter view, centered,
    isolated, single object, no background, no text, no people, no watermark, clean topology,
    uv unwrapped, textured, award winning, concept art, digital art, volumetric light,
    depth of field, bokeh, hdr, golden hour, mobile game, rpg prop, vr ready, please, thanks,
    nothing fancy, keep it simple, intricate details, high resolution, product photography,
    ambient occlusion, 35mm, fantasy art"""
)
SETTINGS = _split_phrases(
    """tavern, dungeon, castle, village, forest, city, street, kitchen, living room, bedroom,
    office, warehouse, factory, space station, spaceship interior, laboratory, farm, desert, jungle,
    swamp, cave, harbour, market, graveyard, temple, park, garden, beach, battlefield, camp,
    mansion, library, workshop, school, shop, mine, island, mountain pass, alley, throne room,
    wasteland"""
)
GENRES = _split_phrases(
    """fantasy, medieval, sci-fi, horror, survival, racing, farming, puzzle, strategy, platformer,
    adventure, mobile, indie, vr, cyberpunk, western, pirate, post-apocalyptic, cosy, top-down"""
)
OWNERS = _split_phrases(
    """wizard, knight, king, queen, pirate, farmer, blacksmith, merchant, witch, soldier, dwarf,
    goblin, child, chef, astronaut, hunter, peasant, scientist, miner, villager, player, hero"""
)
CONTEXTS = _split_phrases(
    """on a {colour} background, on a plain {colour} background, against a {colour} backdrop,
    isolated on {colour}, isolated on a {colour} background, {colour} background,
    {colour} studio backdrop, under {colour} light, {colour} rim lighting, under a {colour} sky,
    on a {colour} floor, in a {colour} room, in front of a {colour} wall, lit by {colour} lights,
    on a white background, white background, on a neutral background, on a transparent background,
    for a {setting}, for my {setting} scene, for a {setting} level, for the {setting},
    in a {setting}, from a {setting}, like you would find in a {setting}, to put in a {setting},
    for a {genre} game, for my {genre} game, for a {genre} {setting}, in a {genre} style,
    suitable for a {genre} rpg, that a {owner} would use, belonging to a {owner}, fit for a {owner},
    used by a {owner}, for a game, for my level, as a prop, for a dark {setting}, at night,
    at sunset, in bright daylight, seen from above, in the style of a {genre} game"""
)
_BACKGROUND_COLOURS = (*COLOUR_FAMILIES, "white", "black", "grey", "dark", "light grey", "gray")


def sample_adjectives(rng: Random) -> list[str]:
    adjectives = rng.sample(ADJECTIVES, rng.choice((0, 0, 0, 0, 1, 1, 1, 2)))
    if rng.random() < 0.05:
        adjectives.append(rng.choice((f"{rng.choice(OWNERS)}'s", rng.choice(SETTINGS))))
    return adjectives


def add_context(text: str, rng: Random) -> str:
    """Leave most captions alone, and give some the clutter of a prompt for an image model."""
    probability = rng.choice((0.0, 0.0, 0.0, 0.25, 0.25, 0.75))
    if rng.random() < probability * 0.7:
        text = f"{rng.choice(PREFIXES)} {text}"
    elif rng.random() < probability * 0.3:
        text = ", ".join([*rng.sample(TAGS, rng.randint(1, 3)), text])
    suffixes = rng.sample(TAGS, rng.randint(1, 4)) if rng.random() < probability else []
    while rng.random() < probability * 0.7 and len(suffixes) < 5:
        context = rng.choice(CONTEXTS).format(
            colour=rng.choice(_BACKGROUND_COLOURS),
            setting=rng.choice(SETTINGS),
            genre=rng.choice(GENRES),
            owner=rng.choice(OWNERS),
        )
        if rng.random() < 0.5:
            text = f"{text} {context}"
            probability /= 2
        else:
            suffixes.insert(rng.randint(0, len(suffixes)), context)
    return ", ".join([text, *suffixes]) + ("." if rng.random() < 0.06 else "")
