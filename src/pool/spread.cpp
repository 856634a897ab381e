#include "pool/spread.hpp"

#include "core/error.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/dialects.hpp"

namespace shoal::pool {
namespace {

using umbridge::Call;

/// The callbacks of its jobs keep it alive.
class Batch : public std::enable_shared_from_this<Batch> {
 public:
  /// Throws InputError.
  Batch(std::shared_ptr<http::Exchange> exchange, std::string client)
      : exchange_(std::move(exchange)),
        client_(std::move(client)),
        points_(umbridge::split_batch(exchange_->request().body)),
        entries_(points_.size()) {}

  void start(Router& router) {
    for (std::size_t point = 0; point < points_.size(); ++point) {
      const auto choice = router.choose(Call::evaluate, points_[point]);
      if (const auto* error = std::get_if<ModelError>(&choice)) {
        store(point, umbridge::encode_error(*error).body);
      } else {
        shares_[&std::get<Route*>(choice)->relay].points.push_back(point);
      }
    }
    for (auto& [relay, share] : shares_) {
      if (auto refusal = relay->refusal(points_[share.points.front()].size())) {
        return umbridge::reply(*exchange_, Call::evaluate_batch, std::move(*refusal));
      }
    }
    exchange_->on_departure([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->abandon();
    });
    for (auto& each : shares_) {
      Relay::Watchers& watchers = each.first->watchers();
      each.second.watcher =
          watchers.insert(watchers.end(), [this, &each] { feed(*each.first, each.second); });
      feed(*each.first, each.second);
      each.first->advance();
    }
    reply_if_done();
  }

 private:
  /// The points that go to one pool.
  struct Share {
    std::vector<std::size_t> points;
    std::vector<Relay::Ticket> tickets;  // Of the first points, as far as they have been queued.
    std::size_t done = 0;
    std::shared_ptr<dispatch::Pace> pace = std::make_shared<dispatch::Pace>();
    Relay::Watchers::iterator watcher;

    std::size_t open() const { return tickets.size() - done; }
  };

  void feed(Relay& relay, Share& share) {
    const std::size_t window = 2 * std::max<std::size_t>(relay.slots_up(), 1) * share.pace->bundle();
    while (share.open() < window && share.tickets.size() < share.points.size()) {
      const std::size_t point = share.points[share.tickets.size()];
      auto done = [self = shared_from_this(), &relay, &share, point](const Reply& reply) {
        self->on_reply(relay, share, point, reply.response);
      };
      relay.enqueue(share.tickets.emplace_back(relay.new_ticket()), {.call = Call::evaluate,
                                                                     .body = points_[point],
                                                                     .pace = share.pace,
                                                                     .client = client_,
                                                                     .arrived = arrived_,
                                                                     .done = std::move(done)});
    }
    // Points that have turned slow give up the places that they were given while quick.
    while (share.open() > 2 * window && relay.withdraw(share.tickets.back())) share.tickets.pop_back();
  }

  void on_reply(Relay& relay, Share& share, std::size_t point, const http::Response& response) {
    ++share.done;
    if (abandoned_) return;
    store(point, umbridge::entry_from(response));
    if (is_past_budget()) cut_short(relay, share);
    feed(relay, share);
    reply_if_done();
  }

  /// A balancer above this one wants the rest back. Only the first points may be answered without the others.
  bool is_past_budget() const { return shares_.size() == 1 && Clock::now() - arrived_ > budget_; }

  void cut_short(Relay& relay, Share& share) {
    while (relay.withdraw(share.tickets.back())) share.tickets.pop_back();
    share.points.resize(share.tickets.size());
    entries_.resize(share.points.back() + 1);
  }

  void store(std::size_t point, std::string entry) {
    constexpr std::size_t room = http::max_body_bytes - 256 * umbridge::max_batch_points;
    if (reply_bytes_ + entry.size() > room) {
      entry = umbridge::encode_error(
                  WorkerLost{"the batch's reply has no room for this result: send fewer points"})
                  .body;
    }
    reply_bytes_ += entry.size();
    entries_[point] = std::move(entry);
  }

  void reply_if_done() {
    for (const auto& [relay, share] : shares_) {
      if (share.done < share.points.size()) return;
    }
    stop_watching();
    exchange_->reply({.body = umbridge::join_batch(entries_)});
  }

  void stop_watching() {
    for (const auto& [relay, share] : shares_) relay->watchers().erase(share.watcher);
  }

  void abandon() {
    abandoned_ = true;
    stop_watching();
    for (const auto& [relay, share] : shares_) {
      for (const Relay::Ticket ticket : share.tickets) relay->cancel(ticket);
    }
  }

  std::shared_ptr<http::Exchange> exchange_;
  std::string client_;
  TimePoint arrived_ = Clock::now();
  Clock::duration budget_ = umbridge::batch_budget(exchange_->request());
  std::vector<std::string_view> points_;
  std::vector<std::string> entries_;
  std::size_t reply_bytes_ = 0;
  std::map<Relay*, Share> shares_;
  bool abandoned_ = false;
};

}  // namespace

void spread_batch(Router& router, const std::shared_ptr<http::Exchange>& exchange, std::string client) try {
  std::make_shared<Batch>(exchange, std::move(client))->start(router);
} catch (const InputError& error) {
  umbridge::reply(*exchange, Call::evaluate_batch,
                  umbridge::encode_error(ModelError{"InvalidInput", error.what()}));
}

}  // namespace shoal::pool
