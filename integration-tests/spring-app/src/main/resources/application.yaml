server.shutdown: immediate
spring.main.banner-mode: "off"
management:
  endpoints.web.exposure.include: health, prometheus, shutdown
  endpoint.shutdown.access: unrestricted
---
spring:
  config.activate.on-profile: reactive
  main.web-application-type: reactive
  # With both servers on the class path, WebFlux could otherwise run on Tomcat.
  autoconfigure.exclude:
    - org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration
    - org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration
