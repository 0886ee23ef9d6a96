"""Bad and odd input that neither conformance/faults.py nor another test module plays."""

import resource
import struct
import subprocess

import pytest
from conftest import PADDLE, assert_mentions


def make_sparse(project, indices):
    project.edit("dense_vector(3)", "sparse_binary_vector(3)")
    project.before_yield(f'sample["x"] = {indices}')


def first_line_with(project, words, *flags):
    """Of a run that does not end by itself."""
    command = [PADDLE, *project.train_arguments(*flags)]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, text=True) as run:
        line = next((line for line in run.stderr if words in line), "")
        run.kill()
    return line


def test_a_repeated_index_adds_up_and_a_sparse_vector_may_be_empty(project):
    make_sparse(project, "[1] * label")
    project.train()
    repeated = project.values("out/pass-00001/_hidden.w0")
    project.edit("sparse_binary_vector", "sparse_float_vector")
    project.edit("[1] * label", "[(1, label)]")
    project.train()
    assert repeated == pytest.approx(project.values("out/pass-00001/_hidden.w0"), abs=1e-6)


@pytest.mark.parametrize("index", [3, -1])
def test_a_sparse_index_just_outside_is_refused(project, index):
    make_sparse(project, [0, index])
    assert_mentions(project.refusal(), "north, sample 1", "'x'", f"index {index} ", "dimension 3")


def test_a_sparse_dimension_must_be_the_data_layers(project):
    make_sparse(project, [0])
    project.edit("vector(3)", "vector(47)")
    assert_mentions(project.refusal(), "'x'", 47, " 3")


def test_pooling_needs_a_sequence_and_a_sequence_is_no_scalar(project):
    project.edit("[x, word]", '[x, pooling_layer(word, name="pooled")]')
    assert_mentions(project.refusal(), "'pooled'", "'word'", "sequence")
    project.edit("integer_value(50)", "integer_value_sequence(50)")
    assert_mentions(project.refusal(), "north, sample 1", "'word'", "a sequence, but got int")


def test_a_providers_own_logarithm_of_zero_is_harmless(project):
    project.before_yield("assert np.log(0) == -np.exp(1000)")
    assert "samples=24 " in project.train()


def test_an_endless_shuffled_provider_is_told_of_pool_size(project):
    project.edit(", should_shuffle=False", "")
    project.edit("range(1, 13)", "itertools.count()")
    project.before_yield("import time; time.sleep(0.01)")
    assert_mentions(first_line_with(project, "pool_size"), "train.list", "samples so far")


def test_a_negative_number_of_passes_goes_on(project):
    assert first_line_with(project, "Pass=101 ", "--num_passes=-1", "--saving_period=1000")


def test_blanks_around_an_entry_are_dropped(project):
    want = project.trained()
    (project.folder / "train.list").write_text(" north\t\n \n  south ")
    assert project.trained() == want


def test_a_parameter_file_may_be_too_long_but_must_be_finite(project):
    project.train()
    path, flag = project.folder / "out/pass-00001/_scores.wbias", "--init_model_path=out/pass-00001"
    path.with_name("resume.state").unlink()  # As v1's, which have no checksums.
    whole = path.read_bytes()
    path.write_bytes(whole + b"\n")
    log = project.train(flag, "--save_dir=next")
    warnings = [line for line in log.splitlines() if line.startswith("W")]
    assert_mentions("".join(warnings), "pass-00001/_scores.wbias")
    path.write_bytes(whole[:-4] + struct.pack("f", float("nan")))
    assert_mentions(project.refusal(flag), "pass-00001/_scores.wbias", "not finite")


def test_zeros_stand_in_for_a_missing_model_with_a_warning(project):
    log = project.train("--init_model_path=absent", "--load_missing_parameter_strategy=zero")
    assert [line for line in log.splitlines() if line.startswith("W") and "absent" in line]
    assert not project.values("out/pass-00001/_hidden.w0").any()


def test_a_full_disk_is_noticed_in_a_small_file_and_spares_the_old_folder(project):
    project.train()
    want = project.saved("out/pass-00000")
    done = subprocess.run(
        [PADDLE, *project.train_arguments("--seed=2")],
        cwd=project.folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert done.returncode == 1
    assert_mentions(done.stderr, "out/", "too large")
    assert project.saved("out/earlier-run-1/pass-00000") == want
    assert not list(project.folder.glob("out/*pass-*"))
