#pragma once

#include <string>

#include "http/listener.hpp"
#include "umbridge/calls.hpp"

// UM-Bridge's clients differ in what they write and in what they can read. These functions translate.
namespace shoal::umbridge {

/// Rewrites the members of a request that a stock server would refuse or misread: MATLAB's bare number for
/// a vector, R's boxed numbers and quoted "NaN", null for a number, and null or [] for the config.
/// Every other byte stays. Throws InputError if the body is no JSON object, or is nested too deep.
void standardise(std::string& body);

/// Spells non-finite numbers, and sets the status of an error, so that the sender of `request` can read them.
void adapt(Call call, const http::Request& request, http::Response& response);

/// Adapts the response and sends it.
void reply(http::Exchange& exchange, Call call, http::Response&& response);

}  // namespace shoal::umbridge
