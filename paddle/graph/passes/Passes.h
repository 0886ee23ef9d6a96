#pragma once

#include "paddle/graph/Plan.h"

namespace paddle {

/// Copies values between the GPU and the nodes that run on the host.
void insertTransfers(Graph& graph);

/// Merges chains of products, additions, a bias and an activation into single Sum nodes.
void fuseSums(Graph& graph);

/// Lets the cross entropy of a softmax send its gradient straight to the logits.
void fuseSoftmaxCrossEntropy(Graph& graph);

/// Finds the values that lie between a trained parameter and a cost, and orders the backward pass.
void findNeededGradients(Plan& plan);

/// Gives each computed value and gradient a buffer; with `reuse`, one whose last reader is done.
void assignBuffers(Plan& plan, bool reuse);

}  // namespace paddle
