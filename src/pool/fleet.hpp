#pragma once

#include <map>
#include <set>

#include "dispatch/dispatcher.hpp"
#include "dispatch/scaling.hpp"
#include "pool/options.hpp"
#include "pool/supervisor.hpp"

namespace shoal::pool {

/// Hears nothing on success, and else the cause.
using Verdict = std::function<void(const std::optional<std::string>& failure)>;

struct Server {
  using Id = std::size_t;
  enum class Origin { started, listed, joined };

  Id id;
  Origin origin;
  std::unique_ptr<Supervisor> supervisor;
  bool draining = false;
  std::optional<Id> successor;
  bool has_reported = false;  ///< It has been up, or has failed to start.
  TimePoint last_glance;
  std::vector<Verdict> joiners;
  std::vector<Verdict> leavers;

  // The relay keeps these.
  std::vector<dispatch::SlotId> slots;
  std::size_t busy_slots = 0;
  TimePoint idle_since;
  std::size_t answered = 0;
  Clock::duration busy_time{};
};

/// The servers of one pool: it starts them, lets them join and leave, and replaces and releases them.
class Fleet {
 public:
  /// What the fleet needs from whoever gives its servers work.
  class Employer {
   public:
    virtual ~Employer() = default;
    virtual void on_up(Server& server) = 0;
    virtual void on_down(Server& server) = 0;
    /// It must get no more work. Call `dismiss_if_drained` as its work ends.
    virtual void on_draining(Server& server) = 0;
    virtual void on_dismissed(Server& server) = 0;
    /// It has idled for a while, and its connections should be closed.
    virtual void on_resting(Server& server) = 0;
    virtual void on_usage(const Server& server) = 0;
    virtual std::size_t waiting() const = 0;
    virtual Clock::duration longest_solve() const = 0;
  };

  /// The options must be settled, and outlive the fleet. Throws InputError.
  Fleet(http::Loop& loop, const PoolOptions& options, Employer& employer);
  ~Fleet() { stop(); }

  /// Calls back, from the loop, once every URL and one started server answer, or when they cannot.
  void start(Verdict on_started);
  /// Begins to end every server, so that they end side by side. The destructor waits for them.
  void stop();

  /// Calls back once the server takes requests. It is refused if it is the balancer with the id `own_id`.
  void join(const http::Url& url, const std::string& own_id, Verdict done);
  bool has(const http::Url& url) const { return by_url_.contains(url.text()); }
  /// Calls back once the server has finished its requests. The fleet must have it.
  void leave(const http::Url& url, Verdict done);
  void dismiss_if_drained(Server& server);

  const std::map<Server::Id, Server>& servers() const { return servers_; }
  std::size_t servers_up() const { return up_.size(); }
  /// Each server that is up in its turn, or nullptr.
  Server* next_up();
  /// What the servers offer, once one has answered.
  const std::optional<std::vector<std::string>>& models() const { return models_; }
  /// Whether it has servers and every one is given up, so that no request should wait.
  bool hopeless() const { return !servers_.empty() && given_up_.size() == servers_.size(); }
  /// How often a server that was up has gone down.
  std::size_t losses() const { return losses_; }

 private:
  struct Ending {
    std::unique_ptr<Supervisor> supervisor;
    TimePoint since;
  };

  Server& add(sites::Launcher launcher, Server::Origin origin);
  Server& grow();
  void on_up(Server& server);
  void on_down(Server& server);
  std::optional<std::string> objection_to(const Server& joiner) const;
  void count_towards_start(Server& server);
  void drain(Server& server);
  void dismiss(Server& server, const std::string& why);
  void review();
  void look_after(Server& server, TimePoint now);
  void hand_over(Server& server, TimePoint now);
  void resize(TimePoint now);
  void notify(const std::string& news) const;

  http::Loop& loop_;
  const PoolOptions& options_;
  Employer& employer_;
  std::unique_ptr<sites::Site> site_;
  std::map<Server::Id, Server> servers_;
  Server::Id next_id_ = 0;
  std::map<std::string, Server::Id> by_url_;  // Those that it did not start.
  std::set<Server::Id> up_;
  std::set<Server::Id> given_up_;
  Server::Id last_asked_ = 0;
  std::vector<Ending> ending_;
  std::optional<std::vector<std::string>> models_;
  std::string own_id_;
  std::size_t losses_ = 0;
  TimePoint next_refusal_news_;
  dispatch::Scaler scaler_;
  http::Timer review_;

  Verdict on_started_;  // Present until the pool can be used.
  std::size_t urls_awaited_ = 0;
  std::size_t starts_awaited_ = 0;  // One success is enough.
};

}  // namespace shoal::pool
