"""The low-level config language, beyond what the recorded cases pin."""

import shutil

import pytest
from conftest import assert_mentions

from paddle.errors import ConfigError
from paddle.trainer.config_parser import *
from paddle.trainer_config_helpers import *


def model_of(source):
    """Of low-level code that comes after a data layer 'x' of size 3."""
    reset_parser()
    prelude = 'model_type("recurrent_nn"); Layer("x", "data", size=3)\n'
    return parse_config(lambda: exec(prelude + source, dict(globals()))).model_config


BEGIN = 'RecurrentLayerGroupBegin("g", ["x"], ["h"]); '
STEP = 'Layer("h", "fc", size=2, inputs="x"); '
END = 'RecurrentLayerGroupEnd("g"); '


@pytest.mark.parametrize(
    "source, facts",
    [
        ('Layer("a", "fc", sise=2, inputs="x")', ["'a'", "'sise'", "did you mean 'size'"]),
        ('FCLayer("a", inputs="x")', ["'a'", "missing", "'size'"]),
        ('FCLayer("a", 2, "x", active_typ="relu")', ["'a'", "did you mean 'active_type'"]),
        ('Layer("a", "fcc", size=2)', ["'a'", "did you mean 'fc'"]),
        ('FCLayer("a", 2, "xx")', ["layer 'a'", "did you mean 'x'"]),
        ('FCLayer("a", 2, Input(3))', ["layer 'a'", "name of a layer"]),
        ('Input("x", initial_sd=1)', ["did you mean 'initial_std'"]),
        ('Bias("b", 1, learning_rate=2)', ["'learning_rate'", "twice"]),
        ('Parameter("p", 5, None, [2, 3])', ["'p'", "5", "[2, 3]"]),
        ('Evaluator("e", "sum", "x", topk=2)', ["evaluator 'e'", "did you mean 'top_k'"]),
        ('Outputs("xx")', ["<string>:2", "did you mean 'x'"]),
        ('FCLayer("a", 2, "x"); Inputs("a")', ["<string>:2", "'a'", "not a data layer"]),
        ('FCLayer("a", 2, Input("x", format="csr", nnz=4))', ["'_a.w0'", "not supported"]),
        ('default_compact_func(lambda _: (True, "csc", True)); ' + STEP, ["is_sparse"]),
        ('model_type("multi_nn")', ["multi_nn", "not supported"]),
        ('SubModelBegin("a")', ["multi_nn", "not supported"]),
        ("PyData()", ["PyData is not supported", "@provider"]),
        ("MultiData([])", ["MultiData is not supported"]),
        ('Layer("a", "lstmemory", inputs="x")', ["'a'", "multiple of 4", "size 3"]),
        ('SimpleData("a.list")', ["feat_dim"]),
        ('TrainData("a.list")', ["data source", "'a.list'"]),
        ('model_type("nn"); ' + BEGIN, ["'g'", "recurrent_nn"]),
        ('Memory("h", 2)', ["inside a recurrent group"]),
        (BEGIN + STEP, ["'g'", "<string>:2", "never ended"]),
        (BEGIN + STEP + 'RecurrentLayerGroupEnd("f")', ["'f'", "'g'"]),
        (BEGIN + END, ["out-links", "'h'", "'g'"]),
        (BEGIN + 'Outputs("x")', ["group 'g'"]),
        (STEP + BEGIN + 'FCLayer("a", 2, "h")', ["'a'", "'h' is out of reach"]),
        (BEGIN + STEP + END + 'FCLayer("a", 2, "h@g")', ["'h@g' is out of reach"]),
        (STEP + BEGIN + STEP + END, ["already a layer 'h'"]),
        (BEGIN + 'Memory("hh", 2); ' + STEP + END, ["'hh+delay1'", "'g'", "did you mean 'h'"]),
        (BEGIN + 'Memory("h", 5); ' + STEP + END, ["size 5", "'h@g' has 2"]),
        (BEGIN + 'Memory("h", 2, boot_layer="x")', ["size 2", "'x' has 3"]),
        (BEGIN + 'Memory("h", 3, boot_layer="x", boot_with_const_id=0)', ["at most one"]),
        (BEGIN + 'Memory(None, 2, memory_name="m"); ' + STEP + END, ["'m'", "which layer"]),
        (BEGIN + 'SetMemoryInput("m", "h")', ["no memory 'm'"]),
        ('RecurrentLayerGroupBegin("g", ["x"], [], Generator(5))', ["no in-links"]),
        ('RecurrentLayerGroupBegin("g", [], [], Generator(5)); ' + END, ["eos_check"]),
        ('LstmStepLayer("a", 3, ["x", "x"])', ["'a'", "size 12, not 3"]),
        ('GetOutputLayer("a", 3, "x")', ["input_layer_argument"]),
    ],
)
def test_a_mistake_is_named(source, facts):
    with pytest.raises(ConfigError) as error:
        model_of(source)
    assert_mentions(str(error.value), *facts)


def test_optional_arguments_come_in_v1s_order():
    model = model_of("""
Parameter("p", 2, None, [1, 2], 0.5, None, 0.25, *[None] * 12, True)
bias = Bias("b", 0.5, None, 0.25, *[None] * 8, True)
FCLayer("a", 2, Input("x", "w", None, 0.5, None, 0.25), bias)
MixedLayer("m", TableProjection("x", 2, "t", 0.5, None, 0.25, *[None] * 13, True), bias=False)
Evaluator("e", "chunk", "x", "IOB", 4, 0.25)""")
    assert [(p.name, p.learning_rate, p.decay_rate, p.is_static) for p in model.parameters] == [
        (name, 0.5, 0.25, name != "w") for name in "pwbt"
    ]
    chunk = model.evaluators[0]
    assert (chunk.chunk_scheme, chunk.num_chunk_types) == ("IOB", 4)
    assert chunk.classification_threshold == 0.25


def test_nested_groups_add_up_their_suffixes():
    model = model_of("""
RecurrentLayerGroupWithoutOutLinksBegin("S", ["x"])
carried = Memory("h", 2, boot_with_const_id=0)
RecurrentLayerGroupBegin("W", [Link("x")], ["h"])
FCLayer("h", 2, ["x", Memory("h", 2, boot_layer=carried)], Bias("shared"))
Evaluator("e", "sum", "h")
RecurrentLayerGroupEnd("W")
RecurrentLayerGroupSetOutLink("h")
RecurrentLayerGroupEnd("S")""")
    root, outer, inner = model.sub_models
    assert root.layer_names == ["x", "S", "h"]
    assert outer.layer_names == ["x@S", "h+delay1@S", "W@S", "h@S"]
    assert inner.layer_names == ["x@W@S", "h+delay1@W@S", "h@W@S"]
    links = [(link.layer_name, link.link_name) for link in [*inner.in_links, *inner.out_links]]
    assert links == [("x@S", "x@W@S"), ("h@W@S", "h@S")]
    assert inner.memories[0].boot_layer_name == "h+delay1@S"
    assert outer.memories[0].HasField("boot_with_const_id")
    assert [p.name for p in model.parameters] == ["_h@W@S.w0", "_h@W@S.w1", "shared"]
    assert inner.evaluator_names == ["e@W@S"] == [e.name for e in model.evaluators]
    assert model.evaluators[0].input_layers == ["h@W@S"]


def test_a_checkpoint_holds_all_imported_files_and_runs_without_the_originals(project):
    for folder in ("models/parts", "common"):
        (project.folder / folder).mkdir(parents=True)
    project.edit("size=6", "size=sizes['hidden']")
    config = (project.folder / "config.py").read_text()
    project.write("models/net.conf", f"sizes = {{}}; Import('parts/a.conf', sizes)\n{config}")
    project.write("models/parts/a.conf", "Import('../../common/b.conf', locals())")
    project.write("common/b.conf", "Import('../c.conf', locals())")
    project.write("c.conf", "hidden = 6")
    listed = parse_config(project.folder / "models/net.conf").config_files
    assert [path.rpartition("/")[2] for path in listed] == ["a.conf", "b.conf", "c.conf"]

    project.train("--config=models/net.conf", "--num_passes=1")
    assert {path.name for path in (project.folder / "out").iterdir()} == {
        "metrics.jsonl",
        "pass-00000",
    }
    for folder in ("models", "common"):
        shutil.rmtree(project.folder / folder)
    (project.folder / "c.conf").unlink()
    # The second run deletes the folder that its config came from.
    project.train("--config=", "--start_pass=1", "--save_only_one")
    assert (project.folder / "out/pass-00002/%2E%2E/c.conf").read_text() == "hidden = 6"
    assert "Pass=3" in project.train("--config=", "--start_pass=3", "--num_passes=1")


def test_an_imported_file_cannot_take_the_name_of_a_checkpoints_own(project):
    project.write("done", "")
    project.edit("outputs(", "Import('done')\noutputs(")
    assert_mentions(project.refusal(), "'done'", "rename")


def test_usage_ratio_reaches_sources_that_came_before_it():
    def config():
        TrainData(SimpleData("a.list", 3))
        TestData(SimpleData("b.list", 3, usage_ratio=0.25))
        Settings(usage_ratio=0.5)

    parsed = parse_config(config)
    assert (parsed.data_config.usage_ratio, parsed.test_data_config.usage_ratio) == (0.5, 0.25)


def test_the_cost_over_a_beam_takes_the_fields_of_any_layer():
    source = """
FCLayer("s", 1, "x")
CrossEntropyOverBeamLayer("cost", ["s", "x", "x"], error_clipping_threshold=2)"""
    assert model_of(source).layers[-1].error_clipping_threshold == 2
