#pragma once

#include "paddle/graph/Plan.h"

namespace paddle {

/// Runs the passes below on a lowered graph. Without `optimize`, the graph stays as it was lowered,
/// and every value keeps its own memory.
Plan makePlan(Graph graph, Mode mode, bool optimize);

/// Moves the ops that need no memory in front of their loop, and those that no memory needs behind
/// it, where each runs once on the rows of all steps.
void hoistOutOfLoops(Graph& graph);

/// Copies values between the GPU and the nodes that run on the host.
void insertTransfers(Graph& graph);

/// Merges chains of products, additions, a bias and an activation into single Sum nodes.
void fuseLinear(Graph& graph);

/// Removes the conversions between one image op and the next, also across elementwise ops.
void propagateNhwc(Graph& graph);

/// Merges a bias and an activation into their convolution, and a residual and a ReLU into their
/// batch norm.
void fuseImageOps(Graph& graph);

/// Max pooling gives its gradient to every cell that ties, as those over a plain background do. So
/// the convolutions that lead to one must not break ties by rounding.
void preserveMaxPoolTies(Graph& graph);

/// Lets the cross entropy of a softmax send its gradient straight to the logits.
void fuseSoftmaxCrossEntropy(Graph& graph);

/// Finds the values that lie between a trained parameter and a cost, and orders the backward pass.
void findNeededGradients(Plan& plan);

/// Gives each loop the plan of its step, with the gradients that are needed outside.
void planSteps(Plan& plan, bool optimize);

/// Gives each computed value and gradient a buffer; with `reuse`, one whose last reader is done.
void assignBuffers(Plan& plan, bool reuse);

}  // namespace paddle
