#pragma once

#include "pool/relay.hpp"

namespace shoal::pool {

/// Answers /ModelInfo, /InputSizes and /OutputSizes without a wait behind solves. Answers depend only on
/// the model and its config, so they are kept, and asked again whenever a server comes up in case the
/// model has changed. A new question goes to the head of the queue and, since most servers answer while
/// they compute, also to a busy server on a second connection. The first answer counts.
class Questions {
 public:
  using Callback = std::function<void(const http::Response&)>;

  static constexpr std::size_t max_kept = 256;
  static constexpr std::size_t max_kept_bytes = 64 << 10;  ///< Of one question and its answer.

  /// If it `anticipates`, a pool's first server is asked what clients ask first, before it gets any work.
  Questions(http::Loop& loop, Relay& relay, bool anticipates);

  /// It may call back at once. /Info is passed on, and its answer is not kept.
  void ask(Relay::Ticket ticket, umbridge::Call call, std::string_view body, Callback done);
  void cancel(Relay::Ticket ticket);

 private:
  using Key = std::pair<umbridge::Call, std::string>;

  struct Open {
    umbridge::Call call;
    std::shared_ptr<const std::string> body;
    std::optional<Key> key;
    Callback done;
  };
  struct Kept {
    std::string question;
    std::string answer;
    std::size_t last_use;
    bool being_checked = false;
  };

  void pose(Relay::Ticket ticket, Open question);
  void on_answer(Relay::Ticket ticket, const http::Response& response);
  void keep(const Open& question, const http::Response& response);
  void on_server_up();
  void ask_aside();

  http::Loop& loop_;
  Relay& relay_;
  bool anticipates_;
  std::set<std::string> anticipated_;
  std::map<Key, Kept> kept_;
  std::size_t uses_ = 0;
  std::map<Relay::Ticket, Open> open_;
  std::set<Relay::Ticket> not_asked_aside_;
  Relay::Ticket aside_ticket_ = 0;
  std::shared_ptr<const std::string> aside_body_;
  std::optional<http::Client> aside_;
};

}  // namespace shoal::pool
