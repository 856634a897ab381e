#pragma once

#include "study/trace_file.hpp"

namespace shoal::study {

/// Counts, utilisation, and the quantiles of waits, solves and idle gaps, over every request.
Json trace_summary(const TraceFile& trace);
/// The same for people.
std::string trace_text(const TraceFile& trace);
/// The timelines of the servers and the clients, as one offline page.
std::string trace_html(const TraceFile& trace);

}  // namespace shoal::study
