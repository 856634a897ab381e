#pragma once

#include "oacis/transfer.hpp"

namespace shoal::oacis {

struct SourceJob {
  campaign::ImportedJob job;
  std::string directory;  ///< In the source's tree.
};

/// Translates the records of runs and analyses. It throws, for `Transfer::attempt`, if one cannot be taken.
class JobReader {
 public:
  explicit JobReader(Transfer& transfer) : transfer_(transfer) {}

  SourceJob read_run(const Json& record, const Id& id);
  SourceJob read_analysis(const Json& record, const Id& id);

 private:
  const Transfer::Set& set_with(const Id& source_id) const;
  void read_outcome(std::string_view kind, const Json& record, campaign::ImportedJob& job);
  /// `cells` are those that the job got as arguments.
  std::shared_ptr<const campaign::Provenance> provenance_of(const Json& record,
                                                            const campaign::ImportedJob& job,
                                                            std::string_view cells);

  Transfer& transfer_;
  std::unordered_map<std::string, std::shared_ptr<const campaign::Provenance>> provenances_;
};

}  // namespace shoal::oacis
