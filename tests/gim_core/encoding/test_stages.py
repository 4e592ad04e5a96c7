import numpy as np
import pytest
import trimesh
from PIL import Image

import gim_core
import shapes
from gim_core.encoding.charts import segmentation
from gim_core.encoding.seams import atlas_refinement
from gim_core.encoding.seams.boundaries import match_contours


def test_only_the_cell_grid_joins_parts_that_coincide_up_to_rounding():
    box = trimesh.creation.box()
    source = trimesh.Scene([box, box.copy().apply_translation((1e-8, 0, 0))])
    chart_count = gim_core.encode(box, 64).report.charts
    assert gim_core.encode(source, 64, cell_texels=8).report.charts == chart_count
    assert gim_core.encode(source, 64).report.charts == 2 * chart_count


def test_the_cell_grid_samples_sharp_corners():
    source = trimesh.creation.icosahedron()
    image = gim_core.encode(source, 64, cell_texels=8)
    points = image.centre + image.scale * image.positions[image.mask]
    assert np.linalg.norm(source.vertices[:, None] - points, axis=2).min(axis=1).max() < 1e-6


def test_the_report_measures_an_overlap_that_segmentation_missed(monkeypatch):
    def find_no_overlaps(charts):
        return np.zeros(charts.count), np.empty(0, np.int64)

    def compute_ring_uv(u, v):
        """One and a half revolutions, so half of the ring is covered twice."""
        return (2 + v) * np.cos(3 * np.pi * u), (2 + v) * np.sin(3 * np.pi * u)

    monkeypatch.setattr(segmentation, "find_overlaps", find_no_overlaps)
    source = shapes.build_patch(lambda u, v: (*compute_ring_uv(u, v), u), 60, 1, compute_ring_uv)
    report = gim_core.encode(source, 256, cell_texels=8).report
    assert report.overlap_share == pytest.approx(0.5, abs=0.04)


def test_a_fine_albedo_keeps_stripes_that_are_one_texel_wide():
    stripes = Image.fromarray(np.uint8(np.tile([0, 255], (256, 128)))).convert("RGB")
    image = gim_core.encode(shapes.build_square(image=stripes), 16, albedo_resolution=512)
    assert np.ptp(image.albedo_srgb[100, 100:200, 0]) > 200


def test_a_thin_hole_in_the_mask_is_filled_without_mutating_the_atlas(monkeypatch):
    packed_atlases = []

    def match_contours_with_hole(atlas, projections, seams):
        atlas.chart_index[16, 16] = -1
        packed_atlases.append(atlas)
        return match_contours(atlas, projections, seams)

    monkeypatch.setattr(atlas_refinement, "match_contours", match_contours_with_hole)
    mask = gim_core.encode(shapes.build_square(), 32).mask
    assert mask[16, 16]
    assert packed_atlases[-1].chart_index[16, 16] == -1
