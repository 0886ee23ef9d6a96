#pragma once

#include "paddle/graph/Plan.h"

namespace paddle {

/// Runs the passes below on a lowered graph. Without `optimize`, nothing is hoisted or fused, and
/// every value has its own buffer.
Plan makePlan(Graph graph, Mode mode, bool optimize);

/// Hoists row-wise ops out of recurrent groups, so that each runs once on the rows of all steps.
/// Those that depend on no memory go before the loop, and those that no memory depends on after it.
void hoistOutOfLoops(Graph& graph);

/// Where only the first step of each sequence is read, as by a BERT classifier, runs the row-wise
/// ops that lead there on those steps alone.
void skipUnreadSteps(Graph& graph);

/// Inserts copies between the GPU and the nodes that run on the host (--parallel_nn).
void insertTransfers(Graph& graph);

/// Fuses chains of matmuls, additions, a bias and an activation into one FusedLinearOp.
void fuseLinear(Graph& graph);

/// Keeps images in NHWC from one image op to the next, also across elementwise ops, by removing the
/// layout conversions that cancel.
void propagateNhwc(Graph& graph);

/// Fuses a bias and an activation into a convolution, and a residual and a ReLU into a batch norm.
void fuseImageOps(Graph& graph);

/// Marks the convolutions that lead to a max pooling, so that they use an algorithm that gives
/// equal outputs for equal patches. Max pooling sends its gradient to every pixel that ties for the
/// maximum, as on a plain background, and rounding must not break those ties.
void preserveMaxPoolTies(Graph& graph);

/// Makes the cross entropy of a softmax send its gradient straight to the logits.
void fuseSoftmaxCrossEntropy(Graph& graph);

/// Marks each FusedLinearOp whose only reader gives it a sparse gradient, as in a convolution with
/// max pooling over time. On the CPU its backward pass may then use sparse products.
void markSparseGradients(Graph& graph);

/// Marks the values that need a gradient, which are those on a path from a trained parameter to an
/// objective, and orders the backward pass.
void findNeededGradients(Plan& plan);

/// Makes the plan of each loop's step, given which of the loop's inputs and outputs need a
/// gradient.
void planSteps(Plan& plan, bool optimize);

/// Assigns a buffer to each computed value and gradient. With `reuse`, values whose lifetimes do
/// not overlap share one.
void assignBuffers(Plan& plan, bool reuse);

}  // namespace paddle
