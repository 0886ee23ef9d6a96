"""Names of v1's config language that are not built yet. Using one says so."""

from typing import Any, NoReturn

from paddle.errors import ConfigError

NAMES = """
auc_evaluator chunk_evaluator classification_error_printer_evaluator column_sum_evaluator
ctc_error_evaluator detection_map_evaluator gradient_printer_evaluator
maxframe_printer_evaluator maxid_printer_evaluator pnpair_evaluator precision_recall_evaluator
seqtext_printer_evaluator sum_evaluator value_printer_evaluator AggregateLevel
BaseGeneratedInput batch_norm_layer beam_search BeamInput bilinear_interp_layer
block_expand_layer clip_layer context_projection conv_operator conv_projection conv_shift_layer
convex_comb_layer cos_sim crf_decoding_layer crf_layer crop_layer cross_channel_norm_layer
cross_entropy cross_entropy_over_beam cross_entropy_with_selfnorm ctc_layer
detection_output_layer dot_prod_layer dotmul_operator dotmul_projection eos_layer expand_layer
ExpandLevel factorization_machine first_seq full_matrix_projection gated_unit_layer
GeneratedInput get_output_layer gru_step_layer gru_step_naive_layer grumemory hsigmoid
huber_classification_cost huber_regression_cost identity_projection img_cmrnorm_layer
img_conv3d_layer img_conv_layer img_pool3d_layer img_pool_layer interpolation_layer
kmax_seq_score_layer l2_distance_layer lambda_cost last_seq linear_comb_layer lstm_step_layer
lstmemory maxid_layer maxout_layer memory mixed_layer multi_binary_label_cross_entropy
multibox_loss_layer multiplex_layer nce_layer out_prod_layer pad_layer pooling_layer power_layer
prelu_layer print_layer printer_layer priorbox_layer rank_cost recurrent_group recurrent_layer
repeat_layer resize_layer roi_pool_layer rotate_layer row_conv_layer row_l2_norm_layer
sampling_id_layer scale_shift_layer scale_sub_region_layer scaling_layer scaling_projection
selective_fc_layer seq_concat_layer seq_reshape_layer seq_slice_layer slice_projection
slope_intercept_layer smooth_l1_cost spp_layer StaticInput sub_nested_seq_layer sub_seq_layer
SubsequenceInput sum_cost sum_to_one_norm_layer switch_order_layer table_projection tensor_layer
trans_full_matrix_projection trans_layer warp_ctc_layer bidirectional_gru bidirectional_lstm
dot_product_attention gru_group gru_unit img_conv_bn_pool img_conv_group lstmemory_group
lstmemory_unit multi_head_attention sequence_conv_pool simple_attention simple_gru simple_gru2
simple_img_conv_pool simple_lstm small_vgg text_conv_pool vgg_16_network AvgPooling
BasePoolingType CudnnAvgInclPadPooling CudnnAvgPooling CudnnMaxPooling MaxPooling
MaxWithMaskPooling SquareRootNPooling SumPooling layer_math
""".split()


class Placeholder:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise ConfigError(f"{self.__name__} is part of v1, but is not built yet")

    def __getattr__(self, attribute: str) -> NoReturn:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        self()


def add_placeholders(namespace: dict[str, Any]) -> None:
    for name in NAMES:
        namespace.setdefault(name, Placeholder(name))
