import numpy as np
import pytest

# The file, the options, rows, width, dt and the first value.
TABLES = [
    ("cylinder/coef_uc.dat", {}, 16_000, 12, 0.0005, 689.122895),
    ("cylinder/coef_ol.dat", {}, 8_001, 12, 0.001, None),
    ("cylinder/coef_cl.dat", {}, 11_621, 12, 0.0005, None),
    ("wake/pod_coefficients.dat", {}, 3000, 9, 0.1, -0.000046),
    ("wake/pod_transient.mat", {"dt": 0.02}, 6000, 8, 0.02, None),
    ("mast/temperature_profile.nc", {}, 3660, 80, 1, -1.51341085),
    ("mast/sonic_toa5.dat", {}, 18_000, 8, 0.05, 0.468),
    ("formats/lvm/long_single_header_multi_ch.lvm", {}, 16_384, 3, 0.000977, 0.05253),
    ("formats/lvm/short.lvm", {}, 10, 2, 3.90625e-5, 0.914018),
    ("formats/lvm/multi_time_column.lvm", {}, 3, 2, 1.953125e-5, -0.035229),
    ("formats/lvm/with_empty_fields.lvm", {}, 7, 3, 0.001, -0.011923),
    ("formats/tdms/sweep.tdms", {}, 321, 3, 1, 45.750465),
    ("formats/mat/tables_v7.mat", {"variable": ["table_numeric"]}, 3, 2, 1, 1.1),
    ("formats/mat/tables_v73.mat", {"variable": ["table_numeric"]}, 3, 2, 1, 1.1),
    ("formats/mat/tables_v7.mat", {"variable": ["timetable_duration"]}, 3, 1, 10, 1),
    ("formats/mat/tables_v73.mat", {"variable": ["timetable_datetime"]}, 3, 1, 86_400, 1),
    ("formats/mat/burgers.mat", {}, 101, 256, 0.1, None),
    ("formats/fluent/probes.out", {}, 5, 151, 0.02, -0.119605623),
    ("formats/openfoam/U", {}, 260, 6, 0.25, 0.691483470725),
    ("formats/openfoam/p", {}, 260, 2, 0.25, 0.100446803534),
    ("formats/vtk/series", {"variable": ["pressure"]}, 2, 76, 143_997, 8396468.977),
    ("formats/xlsx/logger.xlsx", {}, 927, 7, 10, 24.196),
]


@pytest.mark.parametrize(("name", "options", "rows", "width", "dt", "first"), TABLES)
def test_size_step_and_first_value(read, public_data, name, options, rows, width, dt, first):
    found = read(public_data / name, **options)
    assert (found.rows, found.width, found.segments) == (rows, width, 1)
    assert found.dt == pytest.approx(dt, rel=1e-9)
    assert first is None or found.values[0, 0] == pytest.approx(first, rel=1e-8)


@pytest.mark.parametrize("name", ["cylinder/coef_uc.dat", "wake/pod_coefficients.dat"])
def test_every_number_equals_numpys(read, public_data, name):
    found = read(public_data / name)
    expected = np.loadtxt(public_data / name)
    np.testing.assert_array_equal(np.column_stack([found.time, found.values]), expected)


def test_names_and_units(read, public_data):
    sonic = read(public_data / "mast/sonic_toa5.dat")
    assert (sonic.columns[:2], sonic.units[:4]) == (["Ux", "Uy"], ["m/s", "m/s", "m/s", "mg/m^3"])
    assert "RECORD" in sonic.notes["counters"]
    accented = read(public_data / "formats/lvm/with_comments.lvm")
    assert accented.columns == ["Pressão ABS. (MPa)", "Temperatura (°C)", "Volume (ml)"]
    assert (accented.rows, accented.values[0, 0]) == (9, 1.833787)
    assert "Re (Ohms)" in read(public_data / "formats/tdms/sweep.tdms").notes["skipped_variables"]


@pytest.mark.parametrize("version", ["v7", "v73"])
def test_one_of_many_tables_must_be_named(read, public_data, version):
    path = public_data / f"formats/mat/tables_{version}.mat"
    assert "table_numeric" in read.refusal(path, "ambiguous_variable")
    assert read(path, variable=["table_numeric"]).preview[0] == [1.1, 4.4]


@pytest.mark.parametrize(
    ("name", "frames", "shape", "invalid"),
    [("davis", 2, [64, 64], 2530), ("tsi", 6, [43, 41], 263), ("openpiv.txt", 1, [32, 40], 715)],
)
def test_vector_fields(read, public_data, name, frames, shape, invalid):
    found = read(public_data / "formats/piv" / name)
    assert (found.rows, found.grid.shape, found.width) == (frames, shape, 2 * np.prod(shape))
    assert np.isnan(found.values[0]).sum() == 2 * invalid


def test_legacy_vtk(read, public_data):
    found = read(public_data / "formats/vtk/legacy", variable=["Pressure"])
    assert (found.width, found.has_weights) == (2500, True)
    np.testing.assert_allclose(found.values[:, 0], [21.7299, 9.38062], rtol=1e-6)


def test_surface_pressures_give_the_known_distances(read, public_data, workbench):
    runs = [read(public_data / f"cylinder/surface_p_{run}.tar.gz") for run in ("uc", "ol", "cl")]
    assert {(run.rows, run.width, run.dt) for run in runs} == {(800, 108, 0.01)}
    saved = workbench.run("mao", inputs=[workbench.keep(run.dataset) for run in runs], start=5)
    distance = np.array(saved.values["distance"])[np.triu_indices(3, 1)]
    np.testing.assert_allclose(distance, [3.239712, 0.833654, 3.363002], atol=1e-6)
