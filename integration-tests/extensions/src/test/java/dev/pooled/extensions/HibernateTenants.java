package dev.pooled.extensions;

import io.quarkus.hibernate.orm.PersistenceUnitExtension;
import io.quarkus.hibernate.orm.runtime.tenant.TenantResolver;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

@PersistenceUnitExtension
@ApplicationScoped
class HibernateTenants implements TenantResolver {

    @Inject
    Tenant tenant;

    @Override
    public String getDefaultTenantId() {
        return "none";
    }

    @Override
    public String resolveTenantId() {
        return tenant.name();
    }
}
