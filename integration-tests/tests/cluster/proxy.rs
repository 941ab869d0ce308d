//! The command line and gates, behind a real proxy.

use std::fs;

use serde_json::{Value, json};

use crate::{
    checks::{all_output, secret},
    cli::{assert_exit, bare},
    harness::{Answer, App, Ran, Server, Tinyproxy, in_namespace, with_own_services},
    in_place::adopt,
};

#[test]
#[ignore = "needs tinyproxy: scripts/test runs it"]
fn the_command_line_takes_its_proxy_from_where_kubectl_does() {
    in_namespace(async |scope| {
        scope.deploy(&App::new("web", 2)).await;
        let (proxy, file) = (Tinyproxy::start().await, tempfile::NamedTempFile::new().unwrap());
        let mut config: Value = serde_saphyr::from_str(&fs::read_to_string(&scope.world.kubeconfig).unwrap()).unwrap();
        // The environment's proxy is not used for what is plainly loopback. This is the same address, spelt otherwise.
        let cluster = &mut config["clusters"][0]["cluster"];
        cluster["server"] = cluster["server"].as_str().unwrap().replace("127.0.0.1", "127.1").into();
        cluster["tls-server-name"] = json!("127.0.0.1");
        let wrong_password = proxy.url.replace("hunter2", "hunter3");
        for (in_file, in_environment, no_proxy, is_used, code) in [
            ("", proxy.url.as_str(), "", true, 0),
            ("", &proxy.url, ",other.example", true, 0),
            ("", &proxy.url, "other.example,127.1", false, 0),
            (proxy.url.as_str(), &wrong_password, "*", true, 0),
            ("", &wrong_password, "", true, 1),
        ] {
            config["clusters"][0]["cluster"]["proxy-url"] = json!(Some(in_file).filter(|url| !url.is_empty()));
            fs::write(&file, config.to_string()).unwrap();
            let (mut command, before) =
                (bare(&["init", "deploy/web", "-n", &scope.namespace]), proxy.count("CONNECT 127.1:"));
            command
                .env("KUBECONFIG", file.path())
                .env("HTTPS_PROXY", in_environment)
                .env("NO_PROXY", no_proxy)
                .env_remove("no_proxy");
            let ran = Ran::of(command, "").await;
            assert_exit(&ran, code, if code == 0 { "kind: RolloutPlan" } else { "proxy" });
            assert_eq!(proxy.count("CONNECT 127.1:") > before, is_used, "{no_proxy:?}");
            assert!(!ran.stderr.contains("hunter"), "{ran:?}");
        }
    });
}

#[test]
#[ignore = "needs tinyproxy: scripts/test runs it"]
fn gates_and_notifications_go_through_it_unless_they_are_exempt_or_barred() {
    with_own_services(async |scope| {
        let (proxy, yes) = (Tinyproxy::start().await, [Answer::Status(200)]);
        let (plain, direct, chat) = (Server::start(&yes).await, Server::start(&yes).await, Server::start(&yes).await);
        let (secure, ca) = Server::start_tls(&yes).await;
        let address = |server: &Server| server.url.split_once("//").unwrap().1.to_owned();
        let flags = [format!("--proxy={}", proxy.url), format!("--no-proxy={}", address(&direct))];
        for service in [&scope.world.executor, &scope.world.status] {
            service.lock().restart_replacing(&flags);
        }
        scope.world.until_serving().await;
        secret(&scope, "hooks", true, json!({"ca": ca, "chat": chat.url})).await;
        let from = |key: &str| json!({"secretKeyRef": {"name": "hooks", "key": key}});
        let gates =
            [json!({"url": plain.url}), json!({"url": secure.url, "caFrom": from("ca")}), json!({"url": direct.url})];
        let plan = json!({"before": gates.map(|gate| json!({"webhook": gate})), "notify": [{"urlFrom": from("chat")}]});
        adopt(&scope, &App::new("web", 1), &plan.to_string()).await;
        scope.apply(&App::new("web", 1).version("v2").0).await;
        scope.until_ready("web-2").await;
        chat.until_received(1).await;
        let requests = [&plain, &chat, &direct].map(|server| format!("POST {}/", server.url));
        assert_eq!(requests.map(|request| proxy.count(&request)), [1, 1, 0]);
        assert_eq!(proxy.count(&format!("CONNECT {} ", address(&secure))), 1);

        scope.world.executor.lock().restart_with(&["--allow-address=ci.example"]);
        scope
            .plan("web", &format!("before: [{{webhook: {{url: '{}'}}}}]", plain.url.replace("127.0.0.1", "localhost")))
            .await;
        scope.until_status("web", "current", |status| status.observed_generation == 2).await;
        scope.apply(&App::new("web", 1).version("v3").0).await;
        assert!(
            scope
                .until_settled("web-3")
                .await
                .message
                .contains("its address is not one that this installation may call")
        );
        assert_eq!(plain.received().len(), 1);
        assert!(!all_output(&scope).await.contains("hunter2"));
    });
}
